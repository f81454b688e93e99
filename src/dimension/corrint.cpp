// Grassberger and Procaccia 1983, in the two-radius form: the slope of ln(pairs closer than r) against ln r,
// between the median distances to the j-th and k-th neighbours.
#include <algorithm>
#include <cmath>
#include <vector>

#include "core/declare.hpp"
#include "core/message.hpp"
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
  double gap = 1e-13 * radius;
  while (ties.are_tied(radius - gap, radius)) gap *= 2;
  return radius - gap;
}

/// Counts from the lists that reach beyond the balls, and by a search around the other points.
std::vector<BallPair> count_pairs(const Context& context, const NeighborView& lists, BallPair radii) {
  std::vector<BallPair> counts(lists.size());
  std::vector<Id> crowded;
  for (std::size_t point = 0; point < lists.size(); ++point) {
    const auto r = lists.distances(point);
    const auto within = [&](double radius) {
      return static_cast<double>(std::ranges::upper_bound(r, radius) - r.begin());
    };
    counts[point] = {within(radii.inner), within(radii.outer)};
    if (r.back() <= radii.outer && r.size() + 1 < context.size()) crowded.push_back(static_cast<Id>(point));
  }
  if (crowded.empty()) return counts;
  if (!context.has_points()) {
    fail("some rows have more than ", lists.k(),
         " neighbours within its radius; it needs the points in memory, or a graph with a larger k");
  }
  const RowSet points = context.points();
  std::vector<Id> rows(crowded.size());
  std::ranges::transform(crowded, rows.begin(), [&](Id point) { return points.rows[point]; });
  const std::vector<BallPair> searched =
      count_in_balls({points.space, rows}, std::vector(rows.size(), radii), points, {}, context.executor());
  for (std::size_t i = 0; i < crowded.size(); ++i) counts[crowded[i]] = searched[i];
  return counts;
}

Result estimate_corrint(const Context& context, const Fields& parameters) {
  const auto [j, k] = rank_pair(parameters);
  // Without the points, the longest lists that there are must do.
  const std::size_t longest = context.has_points() ? k
                                                   : std::clamp(context.summary().stored_k, k,
                                                                std::max(k, context.summary().largest_k));
  const NeighborView lists = context.sample(longest);
  const Ties ties = require_continuous(context, lists.first(k), 0.25);
  const BallPair radii{median_distance(lists, j), median_distance(lists, k)};
  const std::vector<BallPair> counts =
      count_pairs(context, lists, {just_below(radii.inner, ties), just_below(radii.outer, ties)});

  BallPair total;
  for (const BallPair& count : counts) total = {total.inner + count.inner, total.outer + count.outer};
  const double span = std::log(radii.outer / radii.inner);
  const double weight = static_cast<double>(counts.size()) / span;
  std::vector<double> influences(counts.size());
  std::ranges::transform(counts, influences.begin(), [&](const BallPair& count) {
    return weight * (count.outer / total.outer - count.inner / total.inner);
  });
  Result result = estimate_with_interval(context, std::log(total.outer / total.inner) / span, influences);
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
      .needs = [](const Fields& parameters) { return Needs{.k = rank_pair(parameters).second}; },
      .run = estimate_corrint};
}

}  // namespace dimscope
