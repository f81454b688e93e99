#pragma once

#include "local/estimator.hpp"

namespace dimscope {

Result run_local(const LocalEstimator& estimator, const Context& context, const Fields& parameters);
Needs local_needs(const LocalEstimator& estimator, const Fields& parameters);
std::vector<Parameter> local_parameters(const LocalEstimator& estimator);

/// The estimator as a method, with the choice of resolution, smoothing and the summaries.
template <LocalEstimator (*kDescribe)()>
Method local_method() {
  static const LocalEstimator estimator = kDescribe();
  return {.name = estimator.name,
          .task = Task::local,
          .summary = estimator.summary,
          .citation = estimator.citation,
          .parameters = local_parameters(estimator),
          .needs = [](const Fields& parameters) { return local_needs(estimator, parameters); },
          .run = [](const Context& context,
                    const Fields& parameters) { return run_local(estimator, context, parameters); }};
}

}  // namespace dimscope
