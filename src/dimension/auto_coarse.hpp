// What the default estimator does when the nearest neighbours mislead: it reads coarser ranks.
#pragma once

#include <optional>

#include "analysis/context.hpp"
#include "dimension/auto_model.hpp"

namespace dimscope {

struct CoarseGuess {
  Guess guess;
  /// The ranks that it was read from.
  double first_rank = 0;
  double last_rank = 0;
  /// The standard error, in ln dimension, of the windows at those ranks.
  double scatter = 0;
};

/// The dimension of data whose first ranks have a misfit, from the first ranks at which it settles.
CoarseGuess guess_beyond(Misfit misfit, const Context& context, const Steps& steps);

/// The dimension of data with too few points for 20 ranks.
CoarseGuess guess_from_few(const Context& context);

/// Whether only a graph was given, and it may end before the coarse ranks.
bool is_short_graph(const Context& context);

/// Whether the dimension falls over the first ranks faster than a boundary explains; and far faster.
bool falls_unusually(const Context& context, const Steps& steps);
bool falls_steeply(const Context& context, const Steps& steps);

/// The plateau above the noise, if the first ranks point to noise and there is a clear one. Throws `Error` if
/// they fall steeply and a graph ends before any plateau.
std::optional<CoarseGuess> guess_above_noise(const Context& context, const Steps& steps);

}  // namespace dimscope
