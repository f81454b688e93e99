#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "dimscope/parameters.hpp"

namespace dimscope {

inline constexpr double kNoLimit = std::numeric_limits<double>::infinity();

/// Short ways to declare a parameter. Pass `{}` as the default of an optional one.
Parameter flag_parameter(const char* name, bool default_value, const char* help);
Parameter neighbors_parameter(const char* name, const Value& default_value, double minimum, const char* help);
Parameter integer_parameter(const char* name, const Value& default_value, double minimum, double maximum,
                            const char* help);
Parameter real_parameter(const char* name, const Value& default_value, double minimum, double maximum,
                         const char* help);
Parameter reals_parameter(const char* name, const Value& default_value, const char* help);
/// The first choice is the default.
Parameter choice_parameter(const char* name, std::initializer_list<const char*> choices, const char* help);

/// Checks `given` against `declared`, converts it to the declared types and adds the defaults. Errors name
/// `owner`. Default neighbour counts are lowered to `default_k_limit`.
Fields resolve_parameters(std::string_view owner, std::span<const Parameter> declared, const Fields& given,
                          std::size_t default_k_limit = SIZE_MAX);

}  // namespace dimscope
