#include "local/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "core/declare.hpp"
#include "search/search.hpp"

namespace dimscope {

std::vector<Parameter> estimator_parameters(const LocalEstimator& estimator) {
  std::vector<Parameter> parameters{neighbors_parameter("k", static_cast<std::int64_t>(estimator.default_k),
                                                        static_cast<double>(estimator.least_k),
                                                        "neighbours per point")};
  parameters.insert(parameters.end(), estimator.parameters.begin(), estimator.parameters.end());
  return parameters;
}

Needs estimator_needs(const LocalEstimator& estimator, const Fields& parameters) {
  Needs needs = estimator.needs(parameters);
  needs.k = parameters.count("k");
  return needs;
}

void for_each_neighborhood(const Context& context, const NeighborView& lists, const Ties& ties,
                           std::size_t cost, const std::function<void(std::size_t, Neighborhood&)>& visit) {
  struct alignas(64) Worker {
    Neighborhood neighborhood;
  };
  std::vector<Worker> workers(context.executor().threads(), {Neighborhood(context, ties)});
  context.executor().for_chunks("local dimension", lists.size(), grain_for(cost),
                                [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                  Neighborhood& neighborhood = workers[worker].neighborhood;
                                  for (std::size_t list = begin; list < end; ++list) {
                                    neighborhood.move_to(list, lists.ids(list), lists.distances(list));
                                    visit(list, neighborhood);
                                  }
                                });
}

std::vector<double> estimate_lists(const LocalEstimator& estimator, const Fields& parameters,
                                   const Context& context, const NeighborView& lists, const Ties& ties) {
  const Estimate estimate = estimator.prepare(context, parameters);
  const std::size_t cost = lists.k() * (estimator.is_pairwise ? lists.k() : 12);
  std::vector<double> values(lists.size());
  for_each_neighborhood(context, lists, ties, cost, [&](std::size_t list, Neighborhood& neighborhood) {
    values[list] = neighborhood.size() < estimator.least_k ? NAN : estimate(neighborhood);
  });
  return values;
}

std::vector<double> estimate_within(const LocalEstimator& estimator, const Fields& parameters,
                                    const Context& context, double radius) {
  const Estimate estimate = estimator.prepare(context, parameters);
  const Ties ties = ties_of_points(context, 2);
  const RowSet targets = context.target_points();
  std::vector<double> values(targets.size());
  // Estimating as the neighbours arrive keeps the memory small, however many the radius takes in.
  const auto estimate_target = [&](std::size_t target, std::span<Neighbor> neighbors) {
    context.executor().checkpoint();
    std::vector<Id> ids(neighbors.size());
    std::vector<double> distances(neighbors.size() + 1, radius);
    std::ranges::transform(neighbors, ids.begin(), &Neighbor::id);
    std::ranges::transform(neighbors, distances.begin(), &Neighbor::distance);
    Neighborhood neighborhood(context, ties);
    neighborhood.move_to(target, ids, distances);
    values[target] = neighborhood.size() < estimator.least_k ? NAN : estimate(neighborhood);
  };
  visit_within({targets, context.points()}, std::vector(targets.size(), radius), estimate_target,
               context.executor());
  return values;
}

Ties ties_of_points(const Context& context, std::size_t k) {
  constexpr std::size_t kProbes = 256;
  if (!context.has_new_rows())
    return {context, context.neighbors(k).head(std::min(context.size(), 16 * kProbes))};
  return {context, context.covering(first_ids(std::min(context.size(), kProbes)), k).targets(k)};
}

}  // namespace dimscope
