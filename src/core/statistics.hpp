#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace dimscope {

/// The 97.5% point of the standard normal distribution.
inline constexpr double kNormal95 = 1.959963984540054;
/// Its interquartile range.
inline constexpr double kNormalMiddleHalf = 1.349;

std::size_t count_nans(std::span<const double> values);

/// These skip NaN, and give NaN when too few values are left.
double mean(std::span<const double> values);
double standard_deviation(std::span<const double> values);
/// Interpolates linearly between order statistics.
double quantile(std::vector<double> values, double share);
double median(std::vector<double> values);

}  // namespace dimscope
