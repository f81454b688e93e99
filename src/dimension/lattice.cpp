#include "dimension/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace dimscope {
namespace {

bool are_multiples(std::span<const double> distances, double step, double tolerance) {
  return std::ranges::all_of(distances, [&](double distance) {
    return std::abs(distance / step - std::round(distance / step)) <= tolerance;
  });
}

}  // namespace

std::vector<double> probe_distances(const RowSet& points) {
  constexpr std::size_t kOrigins = 8;
  const auto others = points.rows.first(std::min<std::size_t>(points.size(), 256));
  std::vector<double> origin(points.space->columns());
  std::vector<double> scratch(origin.size());
  std::vector<double> distances(std::min(kOrigins, others.size()) * others.size());
  for (std::size_t point = 0; point * others.size() < distances.size(); ++point) {
    points.read(point, origin.data());
    points.space->distances(origin.data(), others, &distances[point * others.size()], scratch.data());
  }
  std::ranges::sort(distances);
  return distances;
}

double lattice_step(std::span<const double> distances) {
  const double largest = distances.back();
  if (largest < 0x1p50 && are_multiples(distances, 1, 0)) {
    std::int64_t step = 0;
    for (const double distance : distances) step = std::gcd(step, static_cast<std::int64_t>(distance));
    return static_cast<double>(step);
  }
  // In other units the step is the least gap that is more than round-off or, in sparse data, a part of it.
  double gap = largest;
  for (std::size_t i = 1; i < distances.size(); ++i) {
    const double difference = distances[i] - distances[i - 1];
    if (difference > 1e-5 * largest) gap = std::min(gap, difference);
  }
  for (int parts = 1; parts <= 4; ++parts) {
    const double step = largest / std::round(largest / gap * parts);
    if (are_multiples(distances, step, 0.002)) return step;
  }
  return NAN;
}

LatticeVolumes::LatticeVolumes(double dimension, double largest_radius) : dimension_(dimension) {
  // Beyond this radius the lattice no longer shows, and the volume is that of a solid ball.
  constexpr double kLargestExact = 16384;
  logarithms_.resize(1 + static_cast<std::size_t>(std::min(largest_radius, kLargestExact)));
  // (t + 1) V(t + 1) = (2d + 1) V(t) + t V(t - 1), on the ratios V(t + 1) / V(t), which cannot overflow.
  double ratio = 1;
  for (std::size_t next = 1; next < logarithms_.size(); ++next) {
    const auto t = static_cast<double>(next - 1);
    ratio = (2 * dimension + 1 + t / ratio) / (t + 1);
    logarithms_[next] = logarithms_[next - 1] + std::log(ratio);
  }
}

double LatticeVolumes::log_volume(double radius) const {
  const auto last = static_cast<double>(logarithms_.size() - 1);
  if (radius <= last) return logarithms_[static_cast<std::size_t>(radius)];
  return logarithms_.back() + dimension_ * std::log((radius + 0.5) / (last + 0.5));
}

}  // namespace dimscope
