// DANCo's three statistics, and their values for uniform points in a ball.
#pragma once

#include <array>
#include <cstddef>

#include "core/matrix.hpp"

namespace dimscope {

/// A von Mises distribution.
struct AngleLaw {
  double mean = 0;
  double concentration = 0;
};

/// Fits the angles whose cosines lie below the diagonal.
AngleLaw fit_angles(const Matrix& cosines);

struct DancoStatistics {
  /// The estimate of MiND_ML.
  double distance_dimension = 0;
  /// The means over points.
  AngleLaw angles;
};

/// The nodes of the table that tools/danco_table.cpp simulates, with the last axis running fastest.
inline constexpr std::array<double, 6> kDancoNeighbors{4, 6, 10, 20, 50, 200};
/// The square root of ln(n / (k + 1)), in which the statistics are nearly straight.
inline constexpr std::array<double, 10> kDancoDepths{0.5, 0.9, 1.3, 1.7, 2.1, 2.6, 3.1, 3.6, 4.2, 4.8};
inline constexpr std::array<double, 20> kDancoDimensions{
    2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384};
/// A node holds ln(distance_dimension / m), the mean angle and ln(concentration / m), in this unit.
inline constexpr double kDancoUnit = 1e-4;

/// The expected statistics of n points in a ball of any real dimension from 2 up.
class BallStatistics {
 public:
  BallStatistics(double n, std::size_t k);
  DancoStatistics at(double dimension) const;

 private:
  std::array<std::array<double, 3>, kDancoDimensions.size()> by_dimension_{};
};

}  // namespace dimscope
