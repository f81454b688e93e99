// Local intrinsic dimensions by the name of their estimator, for the scores that are built on them.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "analysis/context.hpp"

namespace dimscope {

/// A choice among the local estimators, with mle as its default.
Parameter lid_method_parameter(const char* name, const char* help);

/// Throws `Error` if the estimator cannot work with so few neighbours.
Needs lid_needs(std::string_view estimator, std::size_t k);

/// The LID of each of the context's targets, NaN where it is undefined. `context.fitted()` gives those of
/// the points.
std::vector<double> target_lids(const Context& context, std::string_view estimator, std::size_t k);

}  // namespace dimscope
