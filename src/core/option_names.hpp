#pragma once

#include <string_view>

#include "dimscope/options.hpp"

namespace dimscope {

/// The words that users type.
std::string_view metric_name(Metric metric);
std::string_view scaling_name(Scaling scaling);

}  // namespace dimscope
