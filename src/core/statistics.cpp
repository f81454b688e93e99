#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "core/partition.hpp"

namespace dimscope {

std::size_t count_nans(std::span<const double> values) {
  return std::ranges::count_if(values, [](double value) { return std::isnan(value); });
}

double mean(std::span<const double> values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += value;
    count += 1;
  }
  return count > 0 ? sum / count : NAN;
}

double standard_deviation(std::span<const double> values) {
  const double centre = mean(values);
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += (value - centre) * (value - centre);
    count += 1;
  }
  return count > 1 ? std::sqrt(sum / (count - 1)) : NAN;
}

double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  partition_at(std::span(values), static_cast<std::size_t>(position));
  const double fraction = position - std::floor(position);
  if (fraction == 0) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return above == *below ? above : *below + fraction * (above - *below);
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace dimscope
