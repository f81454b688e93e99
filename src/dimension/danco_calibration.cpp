#include "dimension/danco_calibration.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

namespace dimscope {
namespace {

constexpr int kTable[kDancoNeighbors.size() * kDancoDepths.size() * kDancoDimensions.size() * 3] = {
#include "dimension/danco_table.inc"
};

/// Lagrange's weights on the nodes around `x`, along the axis `scale(x)`: cubic inside, linear beyond the
/// ends.
template <class Scale>
std::vector<double> interpolation_weights(std::span<const double> nodes, double x, const Scale& scale) {
  const std::ptrdiff_t count = x < nodes.front() || x > nodes.back() ? 2 : 4;
  const std::ptrdiff_t above = std::ranges::upper_bound(nodes, x) - nodes.begin();
  const std::ptrdiff_t first = std::clamp<std::ptrdiff_t>(above - count / 2, 0, std::ssize(nodes) - count);
  std::vector<double> weights(nodes.size());
  for (std::ptrdiff_t i = first; i < first + count; ++i) {
    weights[i] = 1;
    for (std::ptrdiff_t j = first; j < first + count; ++j) {
      if (j != i) weights[i] *= (scale(x) - scale(nodes[j])) / (scale(nodes[i]) - scale(nodes[j]));
    }
  }
  return weights;
}

double logarithm(double x) { return std::log(x); }

/// Fisher's approximation to the concentration with this mean resultant length.
double concentration_of(double length) {
  if (length < 0.53) return 2 * length + std::pow(length, 3) + 5 * std::pow(length, 5) / 6;
  if (length < 0.85) return -0.4 + 1.39 * length + 0.43 / (1 - length);
  return 1 / (length * (1 - length) * (3 - length));
}

}  // namespace

AngleLaw fit_angles(const Matrix& cosines) {
  // Equal angles, as along a curve, would have an infinite concentration.
  constexpr double kLongest = 1 - 1e-7;
  double x = 0;
  double y = 0;
  for (std::size_t i = 0; i < cosines.rows(); ++i) {
    for (const double cosine : std::span(cosines[i], i)) {
      x += cosine;
      y += std::sqrt(std::max(1 - cosine * cosine, 0.0));
    }
  }
  const double pairs = static_cast<double>(cosines.rows() * (cosines.rows() - 1)) / 2;
  return {std::atan2(y, x), concentration_of(std::min(std::sqrt(x * x + y * y) / pairs, kLongest))};
}

BallStatistics::BallStatistics(double n, std::size_t k) {
  const auto neighbors = static_cast<double>(k);
  const double depth = std::sqrt(std::log(n / (neighbors + 1)));
  const int* entry = kTable;
  const std::vector<double> depth_weights = interpolation_weights(kDancoDepths, depth, std::identity());
  for (const double k_weight : interpolation_weights(kDancoNeighbors, neighbors, logarithm)) {
    for (const double depth_weight : depth_weights) {
      for (std::array<double, 3>& node : by_dimension_) {
        for (double& value : node) value += k_weight * depth_weight * kDancoUnit * *entry++;
      }
    }
  }
}

DancoStatistics BallStatistics::at(double dimension) const {
  const std::vector<double> weights = interpolation_weights(kDancoDimensions, dimension, logarithm);
  std::array<double, 3> values{};
  for (std::size_t node = 0; node < weights.size(); ++node) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += weights[node] * by_dimension_[node][i];
  }
  return {dimension * std::exp(values[0]), {values[1], dimension * std::exp(values[2])}};
}

}  // namespace dimscope
