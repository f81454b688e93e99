// What L2N2 and its calibrator share.
#pragma once

#include <cstddef>

#include "core/executor.hpp"
#include "dimension/log_ratio.hpp"
#include "dimscope/parameters.hpp"

namespace dimscope {

/// The whole dimensions from `low` to `high`.
struct DimensionRange {
  std::size_t low = 1;
  std::size_t high = 20;

  bool operator==(const DimensionRange&) const = default;
};

/// Mean L = alpha ln d + beta.
struct CalibrationLine {
  double alpha = 1;
  double beta = 0;
};

/// k, j and dimension_range, followed by `others`.
std::vector<Parameter> with_rank_parameters(std::initializer_list<Parameter> others);

/// These read those parameters, and throw `Error` for values that do not go together.
Ranks ranks_of(const Fields& parameters);
DimensionRange range_of(const Fields& parameters);

/// The line for `n` >= k + 1 Gaussian points, by integration.
CalibrationLine integrated_line(double n, Ranks ranks, DimensionRange range, Executor& executor);

/// The same line, read from the shipped tables where they cover the request.
CalibrationLine calibration_line(double n, Ranks ranks, DimensionRange range, Executor& executor);

}  // namespace dimscope
