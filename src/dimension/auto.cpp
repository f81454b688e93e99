// The default estimator: the mean log of Hill's estimate over 20 ranks.
#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "dimension/auto_features.hpp"
#include "scale/curve.hpp"

namespace dimscope {
namespace {

Result estimate_auto(const Context& context, const Fields& /*parameters*/) {
  const NeighborView lists = context.sample(kFirstRanks);
  const auto columns = static_cast<double>(context.summary().columns);
  Result result;
  result.value = std::min(std::exp(distance_features(lists).pooled), columns > 0 ? columns : HUGE_VAL);
  const double margin = std::exp(kNormal95 * std::sqrt(2 / static_cast<double>(lists.size() * kFirstRanks)));
  result.interval = {result.value / margin, result.value * margin};
  return result;
}

}  // namespace

Method auto_dimension() {
  return {.name = "auto",
          .task = Task::dimension,
          .summary = "ratios of 20 neighbour distances, corrected for the sample's size and shape",
          .citation = "dimscope, after Ong, Bobrowski, Reinert and Skraba 2026",
          .parameters = {},
          .needs = [](const Fields&) { return Needs{.k = kFirstRanks}; },
          .run = estimate_auto};
}

}  // namespace dimscope
