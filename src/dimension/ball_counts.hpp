#pragma once

#include <span>
#include <vector>

#include "core/executor.hpp"
#include "core/space.hpp"

namespace dimscope {

/// The radii of two concentric balls, or how many other points each holds.
struct BallPair {
  double inner = 0;
  double outer = 0;
};

/// For each centre, the points at most `radii[centre]` away, each counted `weights[point]` times, or once if
/// there are no weights. The points must be in random order.
///
/// Where the balls hold over ten million points in all, as in a dense cluster, the counts are scaled up from
/// a random subset that leaves about that many. This keeps the cost from growing with the square of the rows.
std::vector<BallPair> count_in_balls(const RowSet& centres, std::span<const BallPair> radii,
                                     const RowSet& points, std::span<const Id> weights, Executor& executor);

}  // namespace dimscope
