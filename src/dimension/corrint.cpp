// Grassberger and Procaccia 1983, in the two-radius form: the slope of ln(pairs closer than r) against ln r,
// between the median distances to the j-th and k-th neighbours.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "core/declare.hpp"

#include "core/statistics.hpp"
#include "dimension/ball_counts.hpp"
#include "dimension/estimate.hpp"

namespace dimscope {
namespace {

double median_distance(const NeighborView& lists, std::size_t rank) {
  std::vector<double> distances(lists.size());
  for (std::size_t list = 0; list < lists.size(); ++list) distances[list] = lists.distances(list)[rank - 1];
  return median(std::move(distances));
}

/// The largest distance that is below `radius` by more than round-off.
double just_below(double radius, const Ties& ties) {
  double gap = std::max(1e-13 * radius, std::numeric_limits<double>::denorm_min());
  while (ties.are_tied(radius - gap, radius)) gap *= 2;
  return radius - gap;
}

Result estimate_corrint(const Context& context, const Fields& parameters) {
  const auto [j, k] = rank_pair(parameters);
  // Without the points, the longest lists that there are must do.
  const std::size_t stored = std::min(context.summary().stored_k, context.summary().largest_k);
  const std::size_t longest = context.has_points() ? k : std::max(k, stored);
  const NeighborView lists = context.sample(longest);
  const Ties ties = require_continuous(context, lists.first(k), 0.3);
  const BallPair radii{median_distance(lists, j), median_distance(lists, k)};
  const std::vector reach(lists.size(),
                          BallPair{just_below(radii.inner, ties), just_below(radii.outer, ties)});
  const auto points = context.has_points() ? std::optional(context.points()) : std::nullopt;
  const std::vector<BallPair> counts = count_in_balls(lists, reach, points, {}, context.executor());

  BallPair total;
  for (const BallPair& count : counts) total = {total.inner + count.inner, total.outer + count.outer};
  const double span = std::log(radii.outer / radii.inner);
  const double weight = static_cast<double>(counts.size()) / span;
  std::vector<double> influences(counts.size());
  std::ranges::transform(counts, influences.begin(), [&](const BallPair& count) {
    return weight * (count.outer / total.outer - count.inner / total.inner);
  });
  Result result =
      estimate_with_interval(context, std::log(total.outer / total.inner) / span, influences, kWithHubs);
  if (result.interval) require_possible(context, result.interval->low);
  result.parameters.set_count("j", j);
  result.details.set("radii", std::vector{radii.inner, radii.outer});
  return result;
}

}  // namespace

Method corrint_dimension() {
  return {
      .name = "corrint",
      .task = Task::dimension,
      .summary = "growth of the number of close pairs with the radius",
      .citation = "Grassberger and Procaccia 1983",
      .parameters = {neighbors_parameter("k", 20, 2, "rank whose median distance is the outer radius"),
                     integer_parameter("j", {}, 1, kNoLimit, "rank for the inner radius (default k / 2)")},
      .needs = [](const Fields& parameters) { return Needs{.optional_k = rank_pair(parameters).second}; },
      .run = estimate_corrint};
}

}  // namespace dimscope
