#include "graph/twins.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/statistics.hpp"
#include "search/search.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kProbes = 512;
// A curve that passes near itself looks like a surface, on which its chance pairs would be twins. So twins
// are believed if there are more than two pairs, or if one would be unlikely in a far lower dimension too.
constexpr std::size_t kEnoughEvidence = 5;
constexpr double kCaution = 3;

double hill_estimate(std::span<const Neighbor> neighbors) {
  double log_ratios = 0;
  for (const Neighbor& other : neighbors) log_ratios += std::log(neighbors.back().distance / other.distance);
  return static_cast<double>(neighbors.size() - 1) / log_ratios;
}

}  // namespace

std::size_t count_twins(std::span<const Neighbor> neighbors, double round_off, double points,
                        double caution) {
  constexpr double kSmallestGap = 1e3;
  constexpr double kFalseMerges = 1e-3;
  std::size_t twins = 0;
  for (std::size_t i = 1; i + 1 < neighbors.size() && neighbors[i - 1].distance <= round_off; ++i) {
    const double gap = neighbors[i].distance / neighbors[i - 1].distance;
    if (gap < kSmallestGap) continue;
    // In dimension d, a gap arises by chance with probability gap^-d.
    const double dimension = hill_estimate(neighbors.subspan(i)) / caution;
    if (points * std::pow(gap, -std::max(dimension, 1.0)) < kFalseMerges) twins = i;
  }
  return twins;
}

double round_off_of(const RowSet& points, std::size_t point) {
  const std::vector<double> origin(points.space->columns());
  std::vector<double> scratch(origin.size());
  double length = 0;
  points.space->distances(origin.data(), points.rows.subspan(point, 1), &length, scratch.data());
  return kTwinRoundOff * length;
}

double coordinate_magnitude(const RowSet& points) {
  if (points.space->is_precomputed()) return 0;
  std::vector<double> magnitudes(std::min<std::size_t>(points.size(), 64));
  std::vector<double> row(points.space->columns());
  for (std::size_t point = 0; point < magnitudes.size(); ++point) {
    if (!points.space->summaries().empty()) {
      magnitudes[point] = points.space->summaries()[points.rows[point]].magnitude;
      continue;
    }
    points.read(point, row.data());
    magnitudes[point] = kernels::active().largest_magnitude(ElementType::float64, row.data(), row.size());
  }
  return quantile(std::move(magnitudes), 0.95);
}

std::vector<double> first_distances(const NeighborView& lists) {
  std::vector<double> distances(lists.size());
  for (std::size_t list = 0; list < lists.size() && lists.k() > 0; ++list)
    distances[list] = lists.distances(list)[0];
  return distances;
}

std::optional<Distinct> merge_twins(const Space& space, const Distinct& distinct,
                                    std::span<const double> nearest_distance, Executor& executor) {
  if (space.is_precomputed() || space.norm() == kernels::Norm::hamming) return std::nullopt;
  const RowSet points{&space, distinct.row};
  // Measuring every point's length would cost a pass over the data; few are much longer than these.
  double generous_round_off = 0;
  for (std::size_t point = 0; point < std::min<std::size_t>(points.size(), 16); ++point) {
    generous_round_off = std::max(generous_round_off, 64 * round_off_of(points, point));
  }
  std::vector<Id> suspects;
  std::vector<Id> suspect_rows;
  std::vector<double> round_off;
  for (std::size_t point = 0; point < nearest_distance.size(); ++point) {
    if (nearest_distance[point] > generous_round_off || nearest_distance[point] > round_off_of(points, point))
      continue;
    suspects.push_back(static_cast<Id>(point));
    suspect_rows.push_back(distinct.row[point]);
    round_off.push_back(round_off_of(points, point));
  }
  if (suspects.empty()) return std::nullopt;

  std::vector<Id> leader = first_ids(points.size());
  std::vector<Id> nearest_twin = suspects;
  std::atomic<std::size_t> evidence = 0;
  const auto examine = [&](std::size_t count) {
    const auto follow_first_twin = [&](std::size_t suspect, std::span<Neighbor> neighbors) {
      Id& first = leader[suspects[suspect]];
      const std::size_t twins =
          count_twins(neighbors, round_off[suspect], static_cast<double>(points.size()));
      for (const Neighbor& twin : neighbors.first(twins)) first = std::min(first, twin.id);
      if (twins == 0) return;
      nearest_twin[suspect] = neighbors[0].id;
      const bool is_sure =
          count_twins(neighbors, round_off[suspect], static_cast<double>(points.size()), kCaution) > 0;
      evidence += is_sure ? kEnoughEvidence : 1;
    };
    evidence = 0;
    visit_nearest({RowSet{&space, suspect_rows}.head(count), points}, kTwinDepth, follow_first_twin,
                  executor);
    return evidence >= kEnoughEvidence;
  };
  // Under a large offset every point is a suspect; a sample shows whether any is a twin.
  if (suspects.size() > kProbes && !examine(kProbes)) return std::nullopt;
  if (!examine(suspects.size())) return std::nullopt;
  // A suspect's twin may lie beyond the first points, and then has not been examined itself.
  for (std::size_t suspect = 0; suspect < suspects.size(); ++suspect) {
    Id& first = leader[nearest_twin[suspect]];
    first = std::min(first, leader[suspects[suspect]]);
  }
  for (Id& first : leader) first = leader[first];
  return merge_points(distinct, leader);
}

}  // namespace dimscope
