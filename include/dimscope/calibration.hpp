#pragma once

#include <vector>

#include "dimscope/options.hpp"
#include "dimscope/parameters.hpp"

namespace dimscope {

/// The least-squares line mean L = alpha ln d + beta, with which L2N2 estimates d = exp((mean L - beta) /
/// alpha).
struct Calibration {
  double alpha = 1;
  double beta = 0;
  /// The standard errors of the regression. They mostly measure how far the means bend away from a line.
  double alpha_error = 0;
  double beta_error = 0;
  /// C(k, j), which beta approaches as n grows.
  double limit = 0;
  std::vector<double> dimensions;
  /// The mean L at each dimension.
  std::vector<double> means;
  /// The standard deviation of mean L between clouds; NaN unless at least two were simulated.
  std::vector<double> spreads;
  /// The parameters as used, defaults included.
  Fields parameters;
};

const std::vector<Parameter>& calibration_parameters();

/// Calibrates L2N2 on clouds of n points. Gaussian clouds are integrated, in milliseconds for any n, unless
/// `repetitions` asks for a simulation.
///
///     calibrate({{"n", 2500}, {"k", 4}, {"dimension_range", std::vector<double>{10, 40}}})
Calibration calibrate(const Fields& parameters, const Execution& execution = {});

}  // namespace dimscope
