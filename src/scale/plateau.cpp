#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "scale/curve.hpp"

namespace dimscope {
namespace {

/// How far, in ln dimension, a point of a plateau may lie from its level, beyond its own standard error.
constexpr double kTolerance = 0.035;
/// The least ratio between the ranks at which the first and last windows of a plateau start.
constexpr double kLeastRankRatio = 4;
/// Lower levels are the gaps between clusters.
constexpr double kLeastValue = 0.4;

bool is_level(std::span<const ScalePoint> stretch) {
  double highest_floor = -HUGE_VAL;
  double lowest_ceiling = HUGE_VAL;
  for (const ScalePoint& point : stretch) {
    const double slack = kTolerance + std::min(point.error, 2 * kTolerance);
    highest_floor = std::max(highest_floor, std::log(point.value) - slack);
    lowest_ceiling = std::min(lowest_ceiling, std::log(point.value) + slack);
  }
  return highest_floor <= lowest_ceiling;
}

Plateau summarize(std::span<const ScalePoint> stretch) {
  std::vector<double> logs;
  std::vector<double> errors;
  for (const ScalePoint& point : stretch) {
    logs.push_back(std::log(point.value));
    errors.push_back(point.error);
  }
  return {.value = std::exp(median(logs)),
          .error = std::hypot(standard_deviation(logs), median(errors)),
          .first = stretch.front(),
          .last = stretch.back()};
}

}  // namespace

std::optional<Plateau> find_plateau(std::span<const ScalePoint> points) {
  std::optional<Plateau> widest;
  for (std::size_t first = 0; first < points.size(); ++first) {
    std::size_t count = 1;
    while (first + count < points.size() && is_level(points.subspan(first, count + 1))) ++count;
    if (count < 3) continue;
    const Plateau plateau = summarize(points.subspan(first, count));
    if (plateau.last.first_rank < kLeastRankRatio * plateau.first.first_rank || plateau.value < kLeastValue)
      continue;
    if (!widest || plateau.last.scale / plateau.first.scale > widest->last.scale / widest->first.scale)
      widest = plateau;
  }
  return widest;
}

}  // namespace dimscope
