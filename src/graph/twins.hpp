#pragma once

#include <optional>

#include "core/distinct.hpp"
#include "core/space.hpp"
#include "core/table.hpp"

namespace dimscope {

/// The size of the coordinates, which sets the size of their round-off: the 95th percentile, over the first
/// 64 points, of each point's largest magnitude. 0 for precomputed distances.
double coordinate_magnitude(const RowSet& points);

/// The first distance of every list; 0 where lists are empty.
std::vector<double> first_distances(const NeighborView& lists);

/// Merges twins: points that differ only by float32 round-off, and are so much closer to each other than to
/// their other neighbours that chance cannot explain it. Nothing, if there are none.
/// `nearest_distance` has, for each of the first points (only their twins are sought), the distance to its
/// nearest neighbour.
std::optional<Distinct> merge_twins(const Space& space, const Distinct& distinct,
                                    std::span<const double> nearest_distance, Executor& executor);

}  // namespace dimscope
