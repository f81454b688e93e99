#pragma once

#include <string_view>

#include "dimscope/options.hpp"

namespace dimscope {

/// `Execution::memory` or, if that is 0, what the machine, its container and the address-space limit leave.
double memory_budget(const Execution& execution);

bool fits_in_memory(double bytes, const Execution& execution);

/// Throws `Error` with both sizes if `bytes`, needed for `purpose`, exceed the budget.
void require_memory(double bytes, std::string_view purpose, const Execution& execution);

}  // namespace dimscope
