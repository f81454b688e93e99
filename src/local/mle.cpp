// Hill 1975; Amsaleg et al. 2015: (k - 1) / sum ln(r_k / r_i).
#include <cmath>

#include "analysis/context.hpp"
#include "core/declare.hpp"

namespace dimscope {
namespace {

double hill(std::span<const double> distances) {
  if (distances.front() == 0) distances = distances.subspan(1);
  double sum = 0;
  for (const double distance : distances) sum += std::log1p((distances.back() - distance) / distance);
  return sum > 0 ? static_cast<double>(distances.size() - 1) / sum : NAN;
}

Result estimate_local_mle(const Context& context, const Fields& parameters) {
  const NeighborView lists = context.targets(parameters.count("k"));
  Result result;
  result.values.resize(lists.size());
  context.executor().for_each(
      "local dimension", lists.size(), grain_for(8 * lists.k()),
      [&](std::size_t target) { result.values[target] = hill(lists.distances(target)); });
  return result;
}

}  // namespace

Method mle_local() {
  return {.name = "mle",
          .task = Task::local,
          .summary = "Hill's maximum-likelihood estimate",
          .citation = "Hill 1975; Amsaleg et al. 2015",
          .parameters = {neighbors_parameter("k", 20, 2, "neighbours per point")},
          .needs = [](const Fields& parameters) { return Needs{.k = parameters.count("k")}; },
          .run = estimate_local_mle};
}

}  // namespace dimscope
