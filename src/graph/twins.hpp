#pragma once

#include <optional>

#include "core/distinct.hpp"
#include "core/space.hpp"
#include "core/table.hpp"
#include "search/search.hpp"

namespace dimscope {

/// The size of the coordinates, which sets the size of their round-off: the 95th percentile, over the first
/// 64 points, of each point's largest magnitude. 0 for precomputed distances.
double coordinate_magnitude(const RowSet& points);

/// The first distance of every list; 0 where lists are empty.
std::vector<double> first_distances(const NeighborView& lists);

/// The most that twins differ by, as a share of their length.
inline constexpr double kTwinRoundOff = 4 * 0x1p-23;
/// The neighbours that it takes to tell twins from chance.
inline constexpr std::size_t kTwinDepth = 64;

/// The most that a point's twins differ from it by.
double round_off_of(const RowSet& points, std::size_t point);

/// How many of a point's first neighbours, among this many `points`, are its twins.
/// Their dimension is taken to be `caution` times lower than it looks.
std::size_t count_twins(std::span<const Neighbor> neighbors, double round_off, double points,
                        double caution = 1);

/// Merges twins: points that differ only by float32 round-off, and are so much closer to each other than to
/// their other neighbours that chance cannot explain it. Nothing, if there are none.
/// `nearest_distance` has, for each of the first points (only their twins are sought), the distance to its
/// nearest neighbour.
std::optional<Distinct> merge_twins(const Space& space, const Distinct& distinct,
                                    std::span<const double> nearest_distance, Executor& executor);

}  // namespace dimscope
