// Lombardi et al. 2011; Rozza et al. 2012: maximum likelihood on r_1 / r_(k+1), over the reals (MLk) or the
// integers (MLi). The papers cap it at the number of columns; here the cap is a parameter, so that distances
// give the same answer as coordinates.
#include <algorithm>
#include <cmath>

#include "core/declare.hpp"
#include "dimension/estimate.hpp"
#include "dimension/rank_likelihood.hpp"

namespace dimscope {
namespace {

Result estimate_mind_ml(const Context& context, const Fields& parameters) {
  const NeighborView lists = context.sample(parameters.count("k") + 1);
  const RankLikelihood likelihood(lists, 1, lists.k(), require_continuous(context, lists, 0.4));
  const double cap =
      parameters.has("max_dimension") ? static_cast<double>(parameters.count("max_dimension")) : kNoLimit;
  const double d = likelihood.maximize(false);
  Result result = estimate_with_interval(context, d, likelihood.influences(d));
  result.value = std::min(d, cap);
  if (parameters.flag("integer")) {
    const double below = std::max(1.0, std::floor(result.value));
    const double above = std::ceil(result.value);
    result.value = likelihood.at(above) > likelihood.at(below) ? above : below;
  }
  cap_interval(cap, result);
  warn_of_ties(likelihood.tied(), result);
  return result;
}

}  // namespace

Method mind_ml_dimension() {
  return {.name = "mind_ml",
          .task = Task::dimension,
          .summary = "likelihood of the nearest distance within a neighbourhood",
          .citation = "Lombardi et al. 2011; Rozza et al. 2012",
          .parameters = {neighbors_parameter("k", 20, 1,
                                             "neighbours inside the ball, which ends at the next one"),
                         flag_parameter("integer", false, "give the most likely whole number"),
                         integer_parameter("max_dimension", {}, 1, kNoLimit,
                                           "the largest answer (default: no limit)")},
          .needs = [](const Fields& parameters) { return Needs{.k = parameters.count("k") + 1}; },
          .run = estimate_mind_ml};
}

}  // namespace dimscope
