#include "local/lid.hpp"

#include <algorithm>

#include "core/declare.hpp"
#include "core/message.hpp"
#include "local/estimator.hpp"

namespace dimscope {
namespace {

const std::vector<LocalEstimator>& estimators() {
#define DIMSCOPE_DESCRIBE_ESTIMATOR(name) name##_estimator(),
  static const std::vector<LocalEstimator> all{DIMSCOPE_LOCAL_ESTIMATORS(DIMSCOPE_DESCRIBE_ESTIMATOR)};
  return all;
}

const LocalEstimator& find_estimator(std::string_view name) {
  const auto found = std::ranges::find(estimators(), name, &LocalEstimator::name);
  if (found == estimators().end()) fail("there is no local estimator '", name, "'");
  return *found;
}

Fields defaults_with_k(const LocalEstimator& estimator, std::size_t k) {
  if (k < estimator.least_k) {
    fail("the ", estimator.name, " estimator needs at least ", estimator.least_k, " neighbours, not ", k);
  }
  Fields parameters = resolve_parameters(estimator.name, estimator.parameters, {});
  parameters.set_count("k", k);
  return parameters;
}

}  // namespace

Parameter lid_method_parameter(const char* name, const char* help) {
  Parameter parameter = choice_parameter(name, {estimators().front().name}, help);
  parameter.choices.clear();
  for (const LocalEstimator& estimator : estimators()) parameter.choices.emplace_back(estimator.name);
  return parameter;
}

Needs lid_needs(std::string_view estimator, std::size_t k) {
  const LocalEstimator& found = find_estimator(estimator);
  return estimator_needs(found, defaults_with_k(found, k));
}

std::vector<double> target_lids(const Context& context, std::string_view estimator, std::size_t k) {
  const LocalEstimator& found = find_estimator(estimator);
  const NeighborView lists = context.targets(k);
  return estimate_lists(found, defaults_with_k(found, k), context, lists, ties_of_points(context, k));
}

}  // namespace dimscope
