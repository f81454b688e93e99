#include "dimension/auto_coarse.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/message.hpp"
#include "core/statistics.hpp"

namespace dimscope {
namespace {

/// The bias, in ln dimension, that curvature and what is left of a fault give a coarse estimate.
constexpr double kCoarseBias = 0.05;
/// Windows whose scatter is less than this have settled.
constexpr double kSettled = 0.035;

/// For each list, the log ratio of its last distance to that at half the rank.
std::vector<double> log_doublings(const NeighborView& lists) {
  std::vector<double> logs(lists.size());
  for (std::size_t list = 0; list < lists.size(); ++list)
    logs[list] = std::log(lists.distances(list).back() / lists.distances(list)[lists.k() / 2 - 1]);
  return logs;
}

/// The plain correction for a window, whose ranks reach as far as the first 20 of a smaller sample.
double correction_of(const ScalePoint& point, const Context& context) {
  constexpr double kTypicalRank = 10;
  return plain_correction(
      point.value, context.population() * kTypicalRank / std::sqrt(point.first_rank * point.last_rank));
}

std::vector<ScalePoint> with_corrections(std::span<const ScalePoint> raw, const Context& context) {
  std::vector<ScalePoint> points(raw.begin(), raw.end());
  for (ScalePoint& point : points) point.value *= std::exp(correction_of(point, context));
  return points;
}

/// A corrected level is unsure by half its correction.
CoarseGuess guess_at(const Plateau& level, double correction) {
  return {{level.value, kNormal95 * std::hypot(level.error, kCoarseBias, correction / 2)},
          level.first.first_rank,
          level.last.last_rank,
          level.error};
}

void require_windows(std::span<const ScalePoint> points) {
  if (points.empty()) fail("all neighbours of a row are equally far, so the distances show no dimension");
}

CoarseGuess corrected_level(std::span<const ScalePoint> points, const Context& context) {
  require_windows(points);
  return guess_at(level_of(with_corrections(points, context)),
                  correction_of(points[points.size() / 2], context));
}

[[noreturn]] void refuse_short_graph(const Context& context, std::string_view cause) {
  fail("the nearest neighbours mislead (", cause,
       "), and the graph ends at k=", context.summary().available_k,
       "; pass the points, or a graph with k=", std::min(kDeepRanks, context.summary().largest_k));
}

/// Of all runs of three windows from `first_rank` on, the one with the narrowest interval.
CoarseGuess surest_level(std::span<const ScalePoint> points, double first_rank, const Context& context) {
  while (points.size() > 3 && points.front().first_rank < first_rank) points = points.subspan(1);
  const std::size_t count = std::min<std::size_t>(points.size(), 3);
  CoarseGuess surest = corrected_level(points.first(count), context);
  for (std::size_t first = 1; first + count <= points.size(); ++first) {
    const CoarseGuess other = corrected_level(points.subspan(first, count), context);
    if (other.guess.margin < surest.guess.margin) surest = other;
  }
  return surest;
}

/// Reads ever deeper, until the windows agree.
CoarseGuess settle(const Context& context, const Steps& steps, Misfit misfit) {
  constexpr std::array kDepths{kFirstRanks, std::size_t{64}, kDeepRanks};
  // Twins, or a lattice with most sites taken, bias all the first ranks alike, so their agreement says
  // nothing.
  const bool is_mild = misfit == Misfit::ties && steps.tie_share() < 0.35;
  CoarseGuess surest;
  for (const std::size_t depth : std::span(kDepths).subspan(is_mild ? 0 : 1)) {
    const Curve curve = measure_curve(context, Window::bands, depth);
    if (curve.is_cut_short)
      refuse_short_graph(context, misfit == Misfit::twins ? "near twins" : "tied distances");
    surest = surest_level(curve.points, is_mild ? 2 : 6, context);
    if (surest.scatter < kSettled) break;
  }
  return surest;
}

/// A trajectory fills its attractor at coarse ranks. Without such a plateau, the curve itself is all there
/// is.
CoarseGuess follow_chain(const Context& context) {
  Curve curve = measure_curve(context, Window::bands, kDeepRanks);
  if (curve.is_cut_short) refuse_short_graph(context, "even steps along a curve");
  std::erase_if(curve.points, [](const ScalePoint& point) { return point.first_rank < 3; });
  if (const auto plateau = widest_plateau(with_corrections(curve.points, context)))
    return guess_at(*plateau, correction_of(plateau->last, context));
  // The second pair of neighbours is twice as far along the curve as the first. Where the curve passes near
  // itself the ratio can only be less, so the upper quartile is read.
  const double value = std::numbers::ln2 / quantile(log_doublings(context.sample(4)), 0.75);
  return {{value, kNormal95 * kCoarseBias + std::abs(std::log(value))}, 2, 4};
}

/// How much lower, in ln dimension, ranks 8 to 20 read than ranks 1 to 5, less what a boundary explains and
/// `errors` standard errors.
double excess_fall(const Context& context, const Steps& steps, double errors) {
  const double fall = std::log(steps.overall(8, kFirstRanks) / steps.overall(1, 5));
  const double by_boundary = 0.35 * plain_correction(1 / steps.overall(1, kFirstRanks), context.population());
  return fall - by_boundary - errors * 0.7 / std::sqrt(static_cast<double>(steps.size()));
}

/// Noise shows as a fall beyond that of a boundary. Or it is so wide that the first ranks see nothing else:
/// then it fills the columns, and a search of a few hundred points shows a far lower dimension.
bool hints_at_noise(const Context& context, const Steps& steps) {
  if (falls_unusually(context, steps)) return true;
  const double dimension = 1 / steps.overall(1, kFirstRanks);
  constexpr double kProbePoints = 400;
  constexpr std::size_t kProbeRank = 32;
  const Summary& data = context.summary();
  const double share = kProbePoints / context.population();
  if (dimension < 0.8 * static_cast<double>(data.columns) || share > 1 || data.available_k < data.largest_k ||
      data.largest_k < data.points / 2)
    return false;
  return std::numbers::ln2 / mean(log_doublings(context.sample(kProbeRank, all_queries, share))) <
         0.7 * dimension;
}

std::optional<CoarseGuess> level_above_noise(const Curve& curve, const Context& context) {
  if (const auto plateau = plateau_above_noise(curve.points)) return guess_at(*plateau, 0);
  // A boundary tilts the plateau, and the plain correction levels it. That is weaker evidence, so it takes a
  // larger drop.
  const std::vector<ScalePoint> levelled = with_corrections(curve.points, context);
  const auto tilted = plateau_above_noise(levelled);
  if (!tilted || !starts_far_above(levelled, tilted->value)) return std::nullopt;
  return guess_at(*tilted, correction_of(tilted->first, context));
}

}  // namespace

CoarseGuess guess_beyond(Misfit misfit, const Context& context, const Steps& steps) {
  return misfit == Misfit::chain ? follow_chain(context) : settle(context, steps, misfit);
}

CoarseGuess guess_from_few(const Context& context) {
  const std::size_t last_rank = std::max<std::size_t>(2, context.summary().largest_k / 2);
  const Curve curve = measure_curve(context, Window::ranks, last_rank);
  require_windows(curve.points);
  // The plain correction does not hold for so few points, so it only widens the interval.
  return guess_at(level_of(curve.points), correction_of(curve.points.back(), context));
}

bool falls_unusually(const Context& context, const Steps& steps) {
  return excess_fall(context, steps, 2) > 0.025;
}

bool is_short_graph(const Context& context) {
  return context.summary().available_k < std::min(kDeepRanks, context.summary().largest_k);
}

bool falls_steeply(const Context& context, const Steps& steps) {
  return excess_fall(context, steps, 3) > 0.28;
}

std::optional<CoarseGuess> guess_above_noise(const Context& context, const Steps& steps) {
  if (!falls_steeply(context, steps) &&
      !(hints_at_noise(context, steps) && level_above_noise(sketch_curve(context, Window::ranks), context)))
    return std::nullopt;
  const Curve curve = measure_curve(context, Window::ranks);
  const std::optional<CoarseGuess> level = level_above_noise(curve, context);
  if (!level && curve.is_cut_short && falls_steeply(context, steps) && is_short_graph(context))
    refuse_short_graph(context, "noise");
  return level;
}

}  // namespace dimscope
