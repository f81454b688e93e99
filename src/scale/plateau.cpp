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

double width_of(const Plateau& plateau) { return plateau.last.scale / plateau.first.scale; }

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
  for (std::size_t first = 0; first < points.size(); ++first) {
    std::size_t count = 1;
    while (first + count < points.size() && is_level(points.subspan(first, count + 1))) ++count;
    if (count < 3) continue;
    const Plateau plateau = level_of(points.subspan(first, count));
    const bool is_long = plateau.last.first_rank >= kLeastRankRatio * plateau.first.first_rank &&
                         width_of(plateau) >= kLeastScaleRatio;
    if (is_long && plateau.value >= kLeastValue && (!widest || width_of(plateau) > width_of(*widest)))
      widest = plateau;
  }
  return widest;
}

std::optional<Plateau> plateau_above_noise(std::span<const ScalePoint> points) {
  constexpr double kLeastDrop = 1.25;
  // Uneven density alone can lower ln dimension this fast against ln rank.
  constexpr double kSteadyFall = 0.1;
  const auto lower = std::ranges::find_if(points, [&](const ScalePoint& point) {
    return is_surely_above(points.front(), kLeastDrop * point.value);
  });
  const std::optional<Plateau> plateau = widest_plateau({lower, points.end()});
  if (!plateau || starts_far_above(points, plateau->value)) return plateau;
  // A small drop counts only if the curve bends onto the plateau, which a steady decline does not.
  const ScalePoint& before = *std::ranges::find_if(
      points, [&](const ScalePoint& point) { return 8 * point.first_rank >= plateau->first.first_rank; });
  const bool bends = is_surely_above(before, 1.15 * plateau->value) &&
                     rate_of_fall(before, plateau->first) >
                         std::max(kSteadyFall, 2 * rate_of_fall(plateau->first, plateau->last));
  return bends ? plateau : std::nullopt;
}

bool starts_far_above(std::span<const ScalePoint> points, double level) {
  return is_surely_above(points.front(), 2 * level);
}

}  // namespace dimscope
