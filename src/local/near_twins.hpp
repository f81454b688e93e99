#pragma once

#include <cstddef>

#include "analysis/context.hpp"

namespace dimscope {

/// Shorter lists do not show the dimension beyond a gap.
inline constexpr std::size_t kLeastRanksForGaps = 5;

/// Warns if a notable share of the targets have, among their `k` neighbours, some that are far nearer than
/// the rest, which lowers their estimates.
void warn_of_near_twins(const Context& context, std::size_t k, Result& result);

}  // namespace dimscope
