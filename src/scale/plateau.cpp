#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "scale/curve.hpp"

namespace dimscope {
namespace {

/// How far, in ln dimension, a point of a plateau may lie from its level, beyond its own standard error.
constexpr double kTolerance = 0.035;
/// The least ratios between the last and first windows of a plateau, in rank and in distance.
constexpr double kLeastRankRatio = 4;
constexpr double kLeastScaleRatio = 1.4;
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

Plateau average_of(std::span<const ScalePoint> stretch) {
  std::vector<double> logs;
  std::vector<double> errors;
  for (const ScalePoint& point : stretch) {
    logs.push_back(std::log(point.value));
    errors.push_back(point.error);
  }
  return {.value = std::exp(mean(logs)),
          .error = std::hypot(logs.size() > 1 ? standard_deviation(logs) : 0, mean(errors)),
          .first = stretch.front(),
          .last = stretch.back()};
}

bool is_surely_above(const ScalePoint& point, double level) {
  return std::log(point.value / level) > 2 * point.error;
}

double rate_of_fall(const ScalePoint& from, const ScalePoint& to) {
  return std::log(from.value / to.value) / std::log(to.first_rank / from.first_rank);
}

/// The highest rate that is sure over two octaves of rank, among those that start below `rank`.
double steepest_fall(std::span<const ScalePoint> points, double rank) {
  constexpr std::size_t kWindows = 4;
  double steepest = 0;
  for (std::size_t first = 0; first + kWindows < points.size() && points[first].first_rank < rank; ++first) {
    ScalePoint from = points[first];
    from.value *= std::exp(-2 * from.error);
    steepest = std::max(steepest, rate_of_fall(from, points[first + kWindows]));
  }
  return steepest;
}

double width_of(const Plateau& plateau) { return plateau.last.scale / plateau.first.scale; }

/// The plateau that starts at the first point, if there is one.
std::optional<Plateau> leading_plateau(std::span<const ScalePoint> points,
                                       double least_rank_ratio = kLeastRankRatio) {
  std::size_t count = 1;
  while (count < points.size() && is_level(points.first(count + 1))) ++count;
  if (count < 3) return std::nullopt;
  const Plateau plateau = level_of(points.first(count));
  const bool is_long = plateau.last.first_rank >= least_rank_ratio * plateau.first.first_rank &&
                       width_of(plateau) >= kLeastScaleRatio;
  return is_long && plateau.value >= kLeastValue ? std::optional(plateau) : std::nullopt;
}

void keep_wider(std::optional<Plateau>& widest, const std::optional<Plateau>& other) {
  if (other && (!widest || width_of(*other) > width_of(*widest))) widest = other;
}

}  // namespace

Plateau level_of(std::span<const ScalePoint> stretch) {
  const std::size_t count = std::min<std::size_t>(stretch.size(), 5);
  Plateau flattest = average_of(stretch.first(count));
  for (std::size_t first = 1; first + count <= stretch.size(); ++first) {
    const Plateau part = average_of(stretch.subspan(first, count));
    if (part.error < flattest.error) flattest = part;
  }
  return {flattest.value, flattest.error, stretch.front(), stretch.back()};
}

std::optional<Plateau> widest_plateau(std::span<const ScalePoint> points) {
  std::optional<Plateau> widest;
  for (; !points.empty(); points = points.subspan(1)) keep_wider(widest, leading_plateau(points));
  return widest;
}

std::optional<Plateau> plateau_above_noise(std::span<const ScalePoint> points) {
  constexpr double kLeastDrop = 1.16;
  const auto lower = std::ranges::find_if(points, [&](const ScalePoint& point) {
    return is_surely_above(points.front(), kLeastDrop * point.value);
  });
  const std::optional<Plateau> plateau = widest_plateau({lower, points.end()});
  if (!plateau || is_surely_above(points.front(), 2 * plateau->value)) return plateau;
  // A small drop counts only if the curve bends onto the plateau, which a steady decline does not. Uneven
  // density alone lowers a high dimension faster than a low one.
  const double steady_fall = std::max(0.04, 0.015 * plateau->value);
  const bool bends = steepest_fall(points, plateau->first.first_rank) >
                     std::max(steady_fall, 1.75 * rate_of_fall(plateau->first, plateau->last));
  return bends ? plateau : std::nullopt;
}

std::optional<Plateau> plateau_less_noise(std::span<const ScalePoint> points) {
  constexpr double kLeastDrop = 1.45;
  constexpr double kHighest = 4;
  std::optional<Plateau> widest;
  for (std::size_t first = 2; first < points.size(); ++first) {
    // The share of the first window's squared distance that is put down to noise.
    for (const double share : {0.15, 0.3}) {
      std::vector<ScalePoint> rest(points.begin() + static_cast<std::ptrdiff_t>(first), points.end());
      for (ScalePoint& point : rest)
        point.value *= 1 - share * std::pow(points[first].scale / point.scale, 2);
      // A very deep drop leaves little room for the plateau, and needs little to be believed.
      const bool is_deep = points.front().value > 4 * rest.front().value && rest.front().spread < 0.25;
      keep_wider(widest, leading_plateau(rest, is_deep ? 2 : kLeastRankRatio));
    }
  }
  if (!widest || widest->value > kHighest || !is_surely_above(points.front(), kLeastDrop * widest->value))
    return std::nullopt;
  return widest;
}

}  // namespace dimscope
