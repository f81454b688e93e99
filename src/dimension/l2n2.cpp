// Ong, Bobrowski, Reinert and Skraba 2026, equations II.1 and II.2, in the limit of Theorem III.1.
#include <cmath>
#include <numbers>

#include "analysis/context.hpp"
#include "analysis/ties.hpp"
#include "core/declare.hpp"

namespace dimscope {
namespace {

Result estimate_l2n2(const Context& context, const Fields& /*parameters*/) {
  const NeighborView lists = context.sample(2);
  const Ties ties(context, lists);
  double sum = 0;
  std::size_t used = 0;
  for (std::size_t point = 0; point < lists.size(); ++point) {
    const auto r = lists.distances(point);
    if (ties.are_tied(r[0], r[1])) continue;
    sum -= std::log(std::log1p((r[1] - r[0]) / r[0]));
    ++used;
  }
  require_few_ties(ties.share(lists, 2, 1), 0.03);
  Result result;
  result.value = std::exp(sum / static_cast<double>(used) - std::numbers::egamma);
  warn_of_ties(lists.size() - used, result);
  return result;
}

}  // namespace

Method l2n2_dimension() {
  return {.name = "l2n2",
          .task = Task::dimension,
          .summary = "mean log-log ratio of two neighbour distances",
          .citation = "Ong, Bobrowski, Reinert and Skraba 2026",
          .parameters = {},
          .needs = [](const Fields&) { return Needs{.k = 2}; },
          .run = estimate_l2n2};
}

}  // namespace dimscope
