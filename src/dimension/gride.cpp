// Denti, Doimo, Laio and Mira 2022: maximum likelihood on r_k / r_j. No large ratio is discarded.
#include "core/declare.hpp"
#include "dimension/estimate.hpp"
#include "dimension/rank_likelihood.hpp"

namespace dimscope {
namespace {

Result estimate_gride(const Context& context, const Fields& parameters) {
  const auto [j, k] = rank_pair(parameters);
  const NeighborView lists = context.sample(k);
  const Ties ties = require_continuous(context, lists);
  require_few_ties(ties.share(lists, k, j), 0.05);
  const RankLikelihood likelihood(lists, j, k, ties);
  const double d = likelihood.maximize(parameters.flag("unbiased"));
  Result result = estimate_with_interval(context, d, likelihood.influences(d));
  result.parameters.set_count("j", j);
  warn_of_ties(likelihood.tied(), result);
  return result;
}

}  // namespace

Method gride_dimension() {
  return {
      .name = "gride",
      .task = Task::dimension,
      .summary = "likelihood of the ratio of two neighbour distances, at any ranks",
      .citation = "Denti, Doimo, Laio and Mira 2022",
      .parameters = {neighbors_parameter("k", 8, 2, "rank of the further neighbour"),
                     integer_parameter("j", {}, 1, kNoLimit, "rank of the nearer neighbour (default k / 2)"),
                     flag_parameter("unbiased", true, "put n - 1 for n in the likelihood equation")},
      .needs = [](const Fields& parameters) { return Needs{.k = rank_pair(parameters).second}; },
      .run = estimate_gride};
}

}  // namespace dimscope
