// How the default estimator tells noise from the dimension that lies above it.
#pragma once

#include <optional>

#include "dimension/auto_levels.hpp"

namespace dimscope {

/// Whether only a short graph was given, over whose ranks the dimension falls faster than a boundary
/// explains.
bool graph_may_hide_noise(const Context& context, const Steps& steps);

/// Whether the dimension falls over the first ranks far faster than a boundary explains.
bool falls_steeply(const Context& context, const Steps& steps);

/// The plateau above the noise, if the first ranks point to noise and there is a clear one. Throws `Error` if
/// a graph points to noise and ends before any plateau.
std::optional<CoarseGuess> guess_above_noise(const Context& context, const Steps& steps);

}  // namespace dimscope
