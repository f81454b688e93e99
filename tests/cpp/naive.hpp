// The oracle of the search tests: all distances, by plain loops that share no code with the library.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "dimscope/dimscope.hpp"

namespace dimscope::oracle {

struct Cloud {
  std::size_t rows;
  std::size_t columns;
  std::vector<double> values;

  const double* row(std::size_t index) const { return values.data() + index * columns; }
  double& at(std::size_t row, std::size_t column) { return values[row * columns + column]; }
  Points points() const { return {values.data(), rows, columns}; }
};

/// In the documented summation order, so that distances can be compared bit for bit.
inline double naive_distance(const double* a, const double* b, std::size_t columns,
                             const Geometry& geometry) {
  const Metric metric = geometry.metric;
  const auto add = [metric](double x, double y) {
    return metric == Metric::chebyshev ? std::max(x, y) : x + y;
  };
  const auto term = [&](std::size_t column) {
    double gap = std::abs(a[column] - b[column]);
    if (!geometry.period.empty() && !std::isnan(geometry.period[column]))
      gap = std::min(gap, geometry.period[column] - gap);
    if (metric == Metric::hamming) return gap > 0 ? 1.0 : 0.0;
    return metric == Metric::euclidean ? gap * gap : gap;
  };
  std::array<double, 8> s{};
  std::size_t column = 0;
  for (; column < columns / 8 * 8; ++column) s[column % 8] = add(s[column % 8], term(column));
  double sum = add(add(add(s[0], s[4]), add(s[2], s[6])), add(add(s[1], s[5]), add(s[3], s[7])));
  for (; column < columns; ++column) sum = add(sum, term(column));
  return metric == Metric::euclidean ? std::sqrt(sum) : sum;
}

/// All rows by (distance, row), without those at most `window` rows from `own_row`.
inline std::vector<std::pair<double, Id>> naive_list(const Cloud& cloud, const double* query,
                                                     const Geometry& geometry, std::ptrdiff_t own_row,
                                                     std::ptrdiff_t window) {
  std::vector<std::pair<double, Id>> list;
  for (std::size_t row = 0; row < cloud.rows; ++row) {
    if (std::abs(static_cast<std::ptrdiff_t>(row) - own_row) <= window) continue;
    list.emplace_back(naive_distance(query, cloud.row(row), cloud.columns, geometry), static_cast<Id>(row));
  }
  std::sort(list.begin(), list.end());
  return list;
}

}  // namespace dimscope::oracle
