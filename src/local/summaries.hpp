// How local dimension varies over a data set (Anderberg et al. 2024).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/executor.hpp"
#include "core/table.hpp"

namespace dimscope {

/// ln LID, which is what the summaries are taken of.
std::vector<double> log_lids(std::span<const double> lids, Executor& executor);

/// R, the mean absolute difference over all pairs. NaN is skipped.
double dispersion(std::span<const double> values);

struct Autocorrelation {
  double value = 0;
  std::size_t k = 0;
};

/// The Moran's I of largest magnitude on the graphs of the 5, 6, ..., `lists.k()` nearest neighbours. NaN
/// counts as the mean. The value is NaN if all are equal.
Autocorrelation morans_i(std::span<const double> values, const NeighborView& lists, Executor& executor);

}  // namespace dimscope
