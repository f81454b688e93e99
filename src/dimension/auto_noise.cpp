#include "dimension/auto_noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/message.hpp"
#include "core/statistics.hpp"
#include "scale/paths.hpp"

namespace dimscope {
namespace {

/// The highest dimension at the first ranks under which a graph is searched for a plateau.
constexpr double kHighestNoisy = 4.5;

double first_dimension(const Steps& steps) { return 1 / steps.overall(1, kFirstRanks); }

/// How much lower, in ln dimension, ranks 8 to 20 read than ranks 1 to 5, less what a boundary explains and
/// `errors` standard errors.
double excess_fall(const Context& context, const Steps& steps, double errors) {
  const double fall = std::log(steps.overall(8, kFirstRanks) / steps.overall(1, 5));
  const double by_boundary = 0.35 * plain_correction(first_dimension(steps), context.population());
  return fall - by_boundary - errors * 0.7 / std::sqrt(static_cast<double>(steps.size()));
}

bool falls_unusually(const Context& context, const Steps& steps) {
  return excess_fall(context, steps, 2) > 0.025;
}

bool has_all_ranks(const Summary& data) { return data.available_k == data.largest_k; }

/// The dimension at the scale of a few percent of the data, from a few hundred points or a few walks.
double probed_dimension(const Context& context) {
  constexpr double kProbePoints = 400;
  constexpr std::size_t kProbeRank = 32;
  constexpr std::size_t kWalks = 6;
  const Summary& data = context.summary();
  const double share = kProbePoints / context.population();
  if (share > 1 || data.largest_k < data.points / 2) return NAN;
  if (has_all_ranks(data))
    return std::numbers::ln2 / mean(log_doublings(context.sample(kProbeRank, all_queries, share)));
  const NeighborTable lists = path_lists(context.neighbors(kFirstRanks), 4 * kProbeRank, kWalks,
                                         std::min(1.0, 4 * share), context.executor());
  return std::numbers::ln2 / mean(log_doublings(lists.view()));
}

/// Noise shows as a fall beyond that of a boundary. Or it is so wide that the first ranks see nothing else,
/// and only a probe reads lower. No plateau fits under a high dimension.
bool hints_at_noise(const Context& context, const Steps& steps) {
  constexpr double kHighestProbed = 6;
  return falls_unusually(context, steps) ||
         probed_dimension(context) < std::min(kHighestProbed, 0.8 * first_dimension(steps));
}

/// Uneven density can level the curve by chance, but single points then disagree about the level. And a drop
/// by less than half is weak evidence, so it must end near a whole number.
bool is_credible(const Plateau& plateau, const Curve& curve) {
  constexpr double kMostSpread = 0.33;
  return plateau.last.spread < kMostSpread &&
         (curve.points.front().value > 2 * plateau.value ||
          std::abs(plateau.value - std::round(plateau.value)) < 0.11 * plateau.value);
}

std::optional<CoarseGuess> level_above_noise(const Curve& curve, const Context& context) {
  if (const auto plateau = plateau_above_noise(curve.points); plateau && is_credible(*plateau, curve))
    return guess_at(*plateau, 0);
  // A boundary tilts a plateau too, and the plain correction levels that.
  const auto tilted = plateau_less_noise(with_corrections(curve.points, context));
  if (!tilted || !is_credible(*tilted, curve)) return std::nullopt;
  return guess_at(*tilted, correction_of(tilted->first, context));
}

/// Under a low dimension, a milder fall than a steep one mostly ends on a plateau.
bool falls_towards_plateau(const Context& context, const Steps& steps) {
  return falls_steeply(context, steps) || (context.size() >= 400 && first_dimension(steps) < kHighestNoisy &&
                                           excess_fall(context, steps, 2) > 0.12);
}

/// Beyond its last rank a graph has only paths. They can show that there is a low plateau, but not its value
/// as the points would give it. Above a high dimension, the gaps between clusters make false ones.
bool paths_show_noise(const Context& context, const Steps& steps) {
  const double fall = excess_fall(context, steps, 2);
  if (first_dimension(steps) > kHighestNoisy || fall < -0.1) return false;
  const std::optional<CoarseGuess> level = level_above_noise(path_curve(context), context);
  if (!level) return false;
  return fall > 0.04 ? level->guess.value < 3.5
                     : level->guess.value < std::min(2.5, 0.75 * first_dimension(steps));
}

}  // namespace

bool graph_may_hide_noise(const Context& context, const Steps& steps) {
  const Summary& data = context.summary();
  return data.available_k < std::min(kDeepRanks, data.largest_k) && falls_unusually(context, steps);
}

bool falls_steeply(const Context& context, const Steps& steps) {
  return excess_fall(context, steps, 3) > 0.28;
}

std::optional<CoarseGuess> guess_above_noise(const Context& context, const Steps& steps) {
  const bool is_steep = falls_steeply(context, steps);
  if (!is_steep && !hints_at_noise(context, steps)) return std::nullopt;
  if (is_steep || level_above_noise(sketch_curve(context, Window::ranks), context)) {
    if (const auto level = level_above_noise(measure_curve(context, Window::ranks), context)) return level;
  }
  const Summary& data = context.summary();
  if (has_all_ranks(data)) return std::nullopt;
  if (data.available_k < std::min(kDeepRanks, data.points / 3) && falls_towards_plateau(context, steps))
    refuse_short_graph(context, "noise");
  if (paths_show_noise(context, steps)) {
    fail(
        "the nearest neighbours mislead (noise): paths through the graph show a far lower dimension beyond "
        "k=",
        data.available_k, "; pass the points");
  }
  return std::nullopt;
}

}  // namespace dimscope
