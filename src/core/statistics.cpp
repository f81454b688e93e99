#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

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

double partition_at(std::span<double> values, std::size_t rank) {
  // The standard algorithm is several times slower, on branches that no processor can predict.
  const auto move_to_front = [&values](const auto& belongs) {
    std::size_t count = 0;
    for (double& value : values) {
      std::swap(value, values[count]);
      count += static_cast<std::size_t>(belongs(values[count]));
    }
    return count;
  };
  for (int rounds_left = 64; values.size() > 1 && rounds_left > 0; --rounds_left) {
    const auto [low, high] = std::minmax(values.front(), values.back());
    const double pivot = std::min(std::max(values[values.size() / 2], low), high);
    std::size_t below = move_to_front([pivot](double value) { return value < pivot; });
    if (below == 0) {
      below = move_to_front([pivot](double value) { return value == pivot; });
      if (rank < below) return pivot;
    }
    values = rank < below ? values.first(below) : values.subspan(below);
    rank -= rank < below ? 0 : below;
  }
  std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rank), values.end());
  return values[rank];
}

double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  partition_at(values, static_cast<std::size_t>(position));
  const double fraction = position - std::floor(position);
  if (fraction == 0) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return above == *below ? above : *below + fraction * (above - *below);
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace dimscope
