// Peaks over a threshold: the upper tail of the log scores is taken to be exponential, and the cut lies where
// that tail leaves room for a small fraction of one row.
#include "outlier/cut.hpp"

#include <algorithm>
#include <cmath>

#include "core/declare.hpp"
#include "core/statistics.hpp"

namespace dimscope {
namespace {

double threshold_of(std::vector<double> scores, double rows) {
  const double low = quantile(scores, 0.75);
  const double high = quantile(scores, 0.9);
  return high + (high - low) / std::log(2.5) * std::log(0.1 * rows / 0.05);
}

}  // namespace

Parameter cut_parameter() {
  return flag_parameter("cut", false, "also flag the rows that score beyond the tail of the ordinary ones");
}

void add_cut(const Context& context, std::vector<double> typical, ScoreScale scale, Result& result) {
  if (scale == ScoreScale::ratio) {
    // A score of zero says only that a row has many copies.
    std::erase(typical, 0.0);
    for (double& score : typical) score = std::log(score);
  }
  const double limit =
      typical.empty() ? -INFINITY : threshold_of(std::move(typical), static_cast<double>(context.size()));
  const double threshold = scale == ScoreScale::ratio ? std::exp(limit) : limit;
  std::size_t flagged = 0;
  for (std::size_t target = 0; target < result.values.size(); ++target) {
    if (result.values[target] > threshold) flagged += context.has_new_rows() ? 1 : context.copies()[target];
  }
  result.details.set("threshold", threshold);
  result.details.set_count("n_flagged", flagged);
}

Result score_and_cut(const Context& context, const Fields& parameters, ScoreFunction score,
                     ScoreScale scale) {
  Result result;
  result.values = score(context, parameters);
  if (!parameters.flag("cut")) return result;
  const std::size_t count = typical_count(context);
  std::vector<double> typical =
      context.has_new_rows() ? score(context.covering(first_ids(count), parameters.count("k")), parameters)
                             : result.values;
  typical.resize(count);
  add_cut(context, std::move(typical), scale, result);
  return result;
}

}  // namespace dimscope
