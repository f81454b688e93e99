#include "outlier/wide_dao.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "outlier/landmarks.hpp"

namespace dimscope {
namespace {

/// Hill's estimate, or 1 where the distances are all equal but for round-off.
double hill_or_one(std::span<const Neighbor> neighbors) {
  constexpr double kRoundOff = 1e-6;
  const auto ratios = static_cast<double>(neighbors.size() - 1);
  double sum = 0;
  for (const Neighbor& neighbor : neighbors) sum += std::log(neighbors.back().distance / neighbor.distance);
  return sum > kRoundOff * ratios ? ratios / sum : 1;
}

}  // namespace

WideDao::WideDao(const Space& space, std::vector<Id> landmarks, Executor& executor)
    : space_(&space),
      landmarks_(std::move(landmarks)),
      k_(std::min(std::max<std::size_t>(landmarks_.size() / 4, 4), landmarks_.size() / 2)),
      log_radius_(landmarks_.size()),
      lid_(landmarks_.size()) {
  const RowSet own{space_, landmarks_};
  const auto keep = [this](std::size_t landmark, std::span<Neighbor> found) {
    log_radius_[landmark] = log_mean_distance(found);
    lid_[landmark] = hill_or_one(found);
  };
  visit_landmarks(own, own, k_, keep, executor);
}

WideDao::Measures WideDao::measure(const RowSet& rows, Executor& executor) const {
  Measures measures{std::vector<double>(rows.size()), std::vector<double>(rows.size())};
  const auto score = [&](std::size_t row, std::span<Neighbor> found) {
    const double log_radius = measures.log_radius[row] = log_mean_distance(found);
    const auto exponent = [&](Id other) { return lid_[other] * (log_radius - log_radius_[other]); };
    double largest = -INFINITY;
    for (const Neighbor& neighbor : found) largest = std::max(largest, exponent(neighbor.id));
    double sum = 0;
    for (const Neighbor& neighbor : found) sum += std::exp(exponent(neighbor.id) - largest);
    measures.log_dao[row] = largest + std::log(sum / static_cast<double>(k_));
  };
  visit_landmarks(rows, {space_, landmarks_}, k_, score, executor);
  return measures;
}

}  // namespace dimscope
