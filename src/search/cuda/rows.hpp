#pragma once

#include "dimscope/options.hpp"

namespace dimscope::cuda {

/// Whether the card's kernels can measure this geometry.
bool serves(const Geometry& geometry);

}  // namespace dimscope::cuda
