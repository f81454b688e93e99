// Di Noia, Macocco, Glielmo, Laio and Mira 2024: the binomial estimator, with each point's neighbourhood k*
// as large as the test of Rodriguez et al. 2018 finds its density constant.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/declare.hpp"
#include "core/message.hpp"
#include "core/special.hpp"
#include "core/statistics.hpp"
#include "dimension/estimate.hpp"
#include "dimension/rank_likelihood.hpp"
#include "dimension/two_hops.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kSmallestTested = 3;

struct Fit {
  double dimension = 0;
  std::vector<double> influences;
};

/// The first k at which a centre's ball and that of its next neighbour differ in density, or else k - 1.
std::vector<double> constant_density_sizes(const TwoHops& hops, double dimension, double threshold,
                                           Executor& executor) {
  const NeighborView& lists = hops.centres();
  // 4k ln cosh(d/2 ln ratio) exceeds the threshold when the ratio of the two radii exceeds this.
  std::vector<double> limits(lists.k());
  for (std::size_t k = kSmallestTested; k < limits.size(); ++k) {
    limits[k] = std::exp(2 * std::acosh(std::exp(threshold / (4 * static_cast<double>(k)))) / dimension);
  }
  std::vector<double> sizes(lists.size());
  executor.for_each("testing densities", lists.size(), grain_for(4 * lists.k()), [&](std::size_t centre) {
    std::size_t k = kSmallestTested;
    for (; k + 1 < lists.k(); ++k) {
      const double own = lists.distances(centre)[k - 1];
      const double other = hops.distances(lists.ids(centre)[k])[k - 1];
      if (std::max(own, other) > limits[k] * std::min(own, other)) break;
    }
    sizes[centre] = static_cast<double>(k);
  });
  return sizes;
}

/// Each of the k - 1 points inside a ball is within `tau` times its radius with chance tau^d.
Fit fit_binomial(const NeighborView& lists, std::span<const double> sizes, double tau, bool is_bayesian) {
  std::vector<double> inside(lists.size());
  double successes = 0;
  double trials = 0;
  for (std::size_t centre = 0; centre < lists.size(); ++centre) {
    const auto r = lists.distances(centre).first(static_cast<std::size_t>(sizes[centre]));
    inside[centre] = static_cast<double>(std::ranges::upper_bound(r, tau * r.back()) - r.begin());
    successes += inside[centre];
    trials += sizes[centre] - 1;
  }
  const double weight = static_cast<double>(lists.size()) / std::log(tau);
  for (std::size_t centre = 0; centre < lists.size(); ++centre) {
    inside[centre] = weight * (inside[centre] / successes - (sizes[centre] - 1) / trials);
  }
  const double log_chance =
      is_bayesian ? digamma(1 + successes) - digamma(2 + trials) : std::log(successes / trials);
  return {log_chance / std::log(tau), std::move(inside)};
}

Fit fit_gride(const NeighborView& lists, std::span<const double> sizes, const Ties& ties) {
  RankLikelihood likelihood;
  for (std::size_t centre = 0; centre < lists.size(); ++centre) {
    const std::size_t half = std::min(static_cast<std::size_t>(sizes[centre]) + 1, lists.k()) / 2;
    likelihood.add(lists.distances(centre), half, 2 * half, ties);
  }
  const double d = likelihood.maximize(true);
  return {d, likelihood.influences(d)};
}

void describe_sizes(const Context& context, std::span<const double> sizes, std::size_t k, Result& result) {
  result.details.set("mean_k_star", mean(sizes));
  if (sizes.size() == context.size()) result.details.set("k_star", context.by_row(sizes));
  const auto capped = static_cast<std::size_t>(std::ranges::count(sizes, static_cast<double>(k - 1)));
  if (2 * capped <= sizes.size()) return;
  result.warnings.push_back(
      {"k_limit", message("the density is still constant at k = ", k, " around ", 100 * capped / sizes.size(),
                          "% of the rows; a larger k would use more neighbours")});
}

/// How much the correlation of neighbours' `influences` multiplies the variance of their mean.
double correlation_inflation(std::span<const double> influences, const NeighborView& lists) {
  const double correlation = mean_over_neighbors(influences, lists, [](double a, double b) { return a * b; });
  return kBothEnds + (correlation > 0 ? static_cast<double>(lists.k()) * std::min(correlation, 1.0) : 0);
}

Result estimate_abide(const Context& context, const Fields& parameters) {
  constexpr double kBestChance = 0.2032;
  constexpr double kLargestTau = 0.975;
  const std::size_t k = parameters.count("k");
  const TwoHops hops(context, k);
  const NeighborView& lists = hops.centres();
  const Ties ties = require_continuous(context, lists.first(std::min<std::size_t>(k, 20)));
  const double threshold = chi_square_upper_quantile(1, parameters.real("alpha"));
  const bool is_adaptive = parameters.flag("adaptive");
  const std::string& update = parameters.text("update");

  Fit fit{RankLikelihood(lists, 1, 2, ties).maximize(false), {}};
  std::vector<double> sizes(lists.size(), static_cast<double>(k));
  for (std::size_t round = 0; round < parameters.count("iterations") && std::isfinite(fit.dimension);
       ++round) {
    if (is_adaptive) sizes = constant_density_sizes(hops, fit.dimension, threshold, context.executor());
    const double tau = parameters.has("tau")
                           ? parameters.real("tau")
                           : std::min(kLargestTau, std::pow(kBestChance, 1 / fit.dimension));
    fit = update == "gride" ? fit_gride(lists, sizes, ties)
                            : fit_binomial(lists, sizes, tau, update == "bayes");
  }
  const bool has_all_terms = fit.influences.size() == lists.size();
  const double inflation = has_all_terms ? correlation_inflation(fit.influences, lists) : kWithHubs;
  Result result = estimate_with_interval(context, fit.dimension, fit.influences, inflation);
  if (is_adaptive) describe_sizes(context, sizes, k, result);
  note_own_sample(context, lists.size(), "each searched against all", result);
  return result;
}

}  // namespace

Method abide_dimension() {
  return {.name = "abide",
          .task = Task::dimension,
          .summary = "binomial estimate in the largest neighbourhoods of constant density",
          .citation = "Di Noia, Macocco, Glielmo, Laio and Mira 2024",
          .parameters =
              {neighbors_parameter("k", 100, kSmallestTested + 1, "the largest neighbourhood"),
               real_parameter("alpha", 1e-6, 1e-100, 0.5, "significance level of the density test"),
               integer_parameter("iterations", 5, 1, 100, "rounds of choosing neighbourhoods and estimating"),
               choice_parameter("update", {"binomial", "bayes", "gride"}, "the estimate made in each round"),
               real_parameter("tau", {}, 0.001, 0.999,
                              "ratio of the two radii (default: the best for the estimate so far)"),
               flag_parameter("adaptive", true,
                              "false gives the plain binomial estimator, with k neighbours everywhere")},
          .needs = [](const Fields& parameters) { return Needs{.optional_k = parameters.count("k")}; },
          .run = estimate_abide};
}

}  // namespace dimscope
