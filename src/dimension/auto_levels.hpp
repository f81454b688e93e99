// Reading a dimension for the default estimator from windows of the scale curve.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dimension/auto_model.hpp"
#include "scale/curve.hpp"

namespace dimscope {

/// The bias, in ln dimension, that curvature and what is left of a fault give a coarse estimate.
inline constexpr double kCoarseBias = 0.05;

struct CoarseGuess {
  Guess guess;
  /// The ranks that it was read from.
  double first_rank = 0;
  double last_rank = 0;
  /// The standard error, in ln dimension, of the windows at those ranks.
  double scatter = 0;
};

/// For each list, the log ratio of its last distance to that at half the rank.
std::vector<double> log_doublings(const NeighborView& lists);

/// The plain correction for a window, whose ranks reach as far as the first 20 of a smaller sample.
double correction_of(const ScalePoint& point, const Context& context);
std::vector<ScalePoint> with_corrections(std::span<const ScalePoint> raw, const Context& context);

/// A corrected level is unsure by half its correction.
CoarseGuess guess_at(const Plateau& level, double correction);

[[noreturn]] void refuse_short_graph(const Context& context, std::string_view cause);

}  // namespace dimscope
