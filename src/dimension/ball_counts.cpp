#include "dimension/ball_counts.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "search/search.hpp"

namespace dimscope {
namespace {

/// How many of `points` the balls can be matched against within the budget.
std::size_t affordable_points(const RowSet& centres, std::span<const double> reach, const RowSet& points,
                              Executor& executor) {
  constexpr double kMostPairs = 1e7;
  constexpr std::size_t kProbeCentres = 256;
  constexpr std::size_t kProbePoints = 2048;
  const double all_pairs = static_cast<double>(centres.size()) * static_cast<double>(points.size());
  if (all_pairs <= kMostPairs) return points.size();
  const Search probe{centres.head(std::min(kProbeCentres, centres.size())),
                     points.head(std::min(kProbePoints, points.size()))};
  std::atomic<std::size_t> hits = 0;
  visit_within(
      probe, reach.first(probe.queries.size()),
      [&](std::size_t, std::span<Neighbor> found) { hits += found.size(); }, executor);
  const double pairs = all_pairs * static_cast<double>(hits) /
                       static_cast<double>(probe.queries.size() * probe.references.size());
  if (pairs <= kMostPairs) return points.size();
  return std::max(probe.references.size(),
                  static_cast<std::size_t>(static_cast<double>(points.size()) * kMostPairs / pairs));
}

}  // namespace

std::vector<BallPair> count_in_balls(const RowSet& centres, std::span<const BallPair> radii,
                                     const RowSet& points, std::span<const Id> weights, Executor& executor) {
  std::vector<double> reach(radii.size());
  std::ranges::transform(radii, reach.begin(), &BallPair::outer);
  const RowSet subset = points.head(affordable_points(centres, reach, points, executor));
  const double scale = static_cast<double>(points.size()) / static_cast<double>(subset.size());
  std::vector<BallPair> counts(centres.size());
  const auto tally = [&](std::size_t centre, std::span<Neighbor> found) {
    BallPair count;
    for (const Neighbor& neighbor : found) {
      const double weight = weights.empty() ? scale : scale * weights[neighbor.id];
      count.outer += weight;
      if (neighbor.distance <= radii[centre].inner) count.inner += weight;
    }
    counts[centre] = count;
  };
  visit_within({centres, subset}, reach, tally, executor);
  return counts;
}

}  // namespace dimscope
