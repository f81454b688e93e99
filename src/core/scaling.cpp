#include "core/scaling.hpp"

#include <algorithm>

#include "core/moments.hpp"
#include "core/statistics.hpp"

namespace dimscope {
namespace {

Scale standard_scale(const std::vector<double>& values, double low, double range) {
  Moments moments;
  for (const double value : values) moments.add((value - low) / range);
  return moments.scale(values.size(), low, range);
}

Scale column_scale(Scaling scaling, const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  if (low == high) return {low, 1};
  if (scaling == Scaling::minmax) return {low, high - low};
  if (scaling == Scaling::standard) return standard_scale(values, low, high - low);
  const double middle_half = quantile(values, 0.75) - quantile(values, 0.25);
  // A mostly constant column has no interquartile range, and must not keep its units.
  constexpr double kNormalMiddleHalf = 1.349;
  return {median(values),
          middle_half > 0 ? middle_half : kNormalMiddleHalf * standard_scale(values, low, high - low).spread};
}

}  // namespace

ColumnScales fit_column_scales(Scaling scaling, std::size_t rows, std::size_t columns,
                               const ColumnReader& read_column, Executor& executor) {
  ColumnScales scales{std::vector<double>(columns), std::vector<double>(columns)};
  executor.for_each("scaling columns", columns, grain_for(rows), [&](std::size_t column) {
    std::vector<double> values(rows);
    read_column(column, values);
    const Scale scale = column_scale(scaling, values);
    scales.centre[column] = scale.centre;
    scales.spread[column] = scale.spread;
  });
  return scales;
}

}  // namespace dimscope
