#include "outlier/lids.hpp"

#include <cmath>

#include "core/declare.hpp"
#include "core/statistics.hpp"
#include "local/lid.hpp"
#include "outlier/cut.hpp"

namespace dimscope {
namespace {

/// A fixed sample, so that a new row's score does not depend on which rows are scored with it.
constexpr std::size_t kTypicalPoints = 1000;

bool is_unusable(double lid) { return !std::isfinite(lid) || lid <= 0; }

double typical_lid(const Context& context, const Fields& parameters) {
  const std::size_t count = std::min(context.size(), kTypicalPoints);
  std::vector<double> lids =
      chosen_lids(context.covering(first_ids(count), parameters.count("lid_k")), parameters);
  lids.resize(count);
  std::erase_if(lids, is_unusable);
  return lids.empty() ? 1 : median(std::move(lids));
}

}  // namespace

std::vector<Parameter> lid_score_parameters() {
  return {score_neighbors_parameter(), neighbors_parameter("lid_k", 20, 2, "neighbours per local dimension"),
          lid_method_parameter("lid_method", "the estimator of local dimension"), cut_parameter()};
}

Needs lid_score_needs(const Fields& parameters) {
  Needs needs = lid_needs(parameters.text("lid_method"), parameters.count("lid_k"));
  needs.k = std::max(needs.k, parameters.count("k"));
  return needs;
}

Context lid_score_surroundings(const Context& context, const Fields& parameters) {
  const std::size_t longest = lid_score_needs(parameters).k;
  return context.around(context.targets(longest), longest);
}

std::vector<double> chosen_lids(const Context& context, const Fields& parameters) {
  return target_lids(context, parameters.text("lid_method"), parameters.count("lid_k"));
}

PointValues usable_lids(const Context& around, std::vector<double> lids, const Fields& parameters) {
  if (std::ranges::any_of(lids, is_unusable)) {
    std::ranges::replace_if(lids, is_unusable, typical_lid(around, parameters));
  }
  return {around, std::move(lids)};
}

}  // namespace dimscope
