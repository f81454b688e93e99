// What the default estimator does when the nearest neighbours mislead: it reads coarser ranks.
#pragma once

#include "analysis/context.hpp"
#include "dimension/auto_levels.hpp"

namespace dimscope {

/// The dimension of data whose first ranks have a misfit, from the first ranks at which it settles.
CoarseGuess guess_beyond(Misfit misfit, const Context& context, const Steps& steps);

/// The dimension of data with too few points for 20 ranks.
CoarseGuess guess_from_few(const Context& context);

}  // namespace dimscope
