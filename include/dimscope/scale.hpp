#pragma once

#include <string>

#include "dimscope/analysis.hpp"

namespace dimscope {

/// The dimension at rising scales, in `values`, by the method "ranks" or "decimation". `value` is the
/// plateau, or NaN if there is none. The details hold `scales`, `ranks`, the 95% band `low` to `high`, and
/// with a plateau its two ends, `plateau_scales` and `plateau_ranks`.
Result scale_curve(const Input& input, const std::string& method = {}, const Fields& parameters = {},
                   const Options& options = {});

}  // namespace dimscope
