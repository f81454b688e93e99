// The fitted corrections of the default estimator. experiments/auto_fit.py writes their constants.
#pragma once

#include "dimension/auto_features.hpp"

namespace dimscope {

/// A dimension, and half the width of its 95% interval in ln dimension.
struct Guess {
  double value = 0;
  double margin = 0;
};

/// What 20 ranks among `population` points typically fall short by, in ln dimension, if they say `dimension`.
double plain_correction(double dimension, double population);

/// The most that the network may add to the plain correction, or take from it.
double correction_bound(double dimension, double population);

/// The pooled statistic with the plain correction and the network's.
Guess corrected(const Features& features);

}  // namespace dimscope
