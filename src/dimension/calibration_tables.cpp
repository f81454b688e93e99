#include <algorithm>
#include <array>
#include <cmath>

#include "dimension/calibration.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kSizes = 33;

/// Entry i is for n = k + 2^i points. That is even in ln n, but denser where n nears k and the line moves
/// fast.
struct Table {
  Ranks ranks;
  DimensionRange range;
  std::array<double, kSizes> alpha;
  std::array<double, kSizes> beta;
};

constexpr std::array kTables{
#include "dimension/calibration_tables.inc"
};

/// The parabola through the three entries nearest to `position`.
double interpolate(const std::array<double, kSizes>& values, double position) {
  const std::size_t middle = std::clamp<std::size_t>(std::lround(position), 1, kSizes - 2);
  const double offset = position - static_cast<double>(middle);
  const double rise = values[middle + 1] - values[middle - 1];
  const double bend = values[middle + 1] - 2 * values[middle] + values[middle - 1];
  return values[middle] + offset * (rise + offset * bend) / 2;
}

}  // namespace

CalibrationLine calibration_line(double n, Ranks ranks, DimensionRange range, Executor& executor) {
  const double position = std::log2(n - static_cast<double>(ranks.k));
  for (const Table& table : kTables) {
    if (table.ranks == ranks && table.range == range && position <= kSizes - 1) {
      return {interpolate(table.alpha, position), interpolate(table.beta, position)};
    }
  }
  return integrated_line(n, ranks, range, executor);
}

}  // namespace dimscope
