#pragma once

#include <cstddef>

#include "dimension/log_ratio.hpp"

namespace dimscope {

/// Beyond this, the series for the mass of a ball overflows.
inline constexpr std::size_t kMostIntegratedDimension = 500;

/// The expected L among `n` >= k + 1 standard Gaussian points, to about four decimals, with no simulation.
double gaussian_log_ratio(double n, std::size_t dimension, Ranks ranks);

}  // namespace dimscope
