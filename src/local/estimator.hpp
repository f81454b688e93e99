#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "analysis/context.hpp"
#include "local/neighborhood.hpp"

namespace dimscope {

/// The dimension of one neighbourhood, NaN where it is undefined. Several threads call it at once.
using Estimate = std::function<double(Neighborhood&)>;

/// A local estimator. Shared code owns the search, the loop and the threads.
struct LocalEstimator {
  const char* name = "";
  const char* summary = "";
  const char* citation = "";
  std::size_t default_k = 20;
  /// The estimate is never given a smaller neighbourhood.
  std::size_t least_k = 2;
  /// Whether its time grows with the square of k.
  bool is_pairwise = true;
  /// Its variants.
  std::vector<Parameter> parameters = {};
  /// What it needs beyond the k neighbours.
  Needs (*needs)(const Fields& parameters) = [](const Fields&) { return Needs{}; };
  Estimate (*prepare)(const Context& context, const Fields& parameters) = nullptr;
  /// It holds while at most this share of the rows have three equally near first neighbours, as on a grid.
  double most_on_grid = 1;
};

inline Needs needs_angles(const Fields& /*parameters*/) { return {.angles = true}; }

// The estimators that outlier scores can ask for by name. The first is the default.
#define DIMSCOPE_LOCAL_ESTIMATORS(EACH) \
  EACH(mle) EACH(mom) EACH(ed) EACH(ged) EACH(twonn) EACH(tle) EACH(abid) EACH(ess) EACH(lpca)

#define DIMSCOPE_DECLARE_ESTIMATOR(name) LocalEstimator name##_estimator();
DIMSCOPE_LOCAL_ESTIMATORS(DIMSCOPE_DECLARE_ESTIMATOR)

/// The parameter k, then the estimator's own.
std::vector<Parameter> estimator_parameters(const LocalEstimator& estimator);
Needs estimator_needs(const LocalEstimator& estimator, const Fields& parameters);

/// Calls `visit` with the index and the neighbourhood of each list, from the executor's threads. `cost` is
/// about how many values one call touches.
void for_each_neighborhood(const Context& context, const NeighborView& lists, const Ties& ties,
                           std::size_t cost, const std::function<void(std::size_t, Neighborhood&)>& visit);

/// One estimate per list. The lists are those of the first targets.
std::vector<double> estimate_lists(const LocalEstimator& estimator, const Fields& parameters,
                                   const Context& context, const NeighborView& lists, const Ties& ties);

/// One estimate per target, from the points within `radius` of it.
std::vector<double> estimate_within(const LocalEstimator& estimator, const Fields& parameters,
                                    const Context& context, double radius);

/// The ties of the points. New rows have no say in them, so that none changes another's estimate.
Ties ties_of_points(const Context& context, std::size_t k);

}  // namespace dimscope
