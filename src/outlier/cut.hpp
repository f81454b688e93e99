// A threshold on scores that needs no guessed share of outliers.
#pragma once

#include <utility>
#include <vector>

#include "analysis/context.hpp"
#include "outlier/landmarks.hpp"

namespace dimscope {

/// Whether a score is a distance or ratio, or is on the scale of the logarithm of one.
enum class ScoreScale { ratio, logarithm };

Parameter cut_parameter();

/// Adds the details `threshold` and `n_flagged`, given the scores of the typical points.
void add_cut(const Context& context, std::vector<double> typical, ScoreScale scale, Result& result);

using ScoreFunction = std::vector<double> (*)(const Context& context, const Fields& parameters);

/// Scores the targets and, if `parameters` ask for it, adds the cut.
Result score_and_cut(const Context& context, const Fields& parameters, ScoreFunction score, ScoreScale scale);

/// That, as the `run` of a method.
template <ScoreFunction Score, ScoreScale Scale>
Result run_score(const Context& context, const Fields& parameters) {
  return score_and_cut(context, parameters, Score, Scale);
}

}  // namespace dimscope
