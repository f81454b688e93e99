#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "dimscope/error.hpp"

namespace dimscope {

void append_text(std::string& text, std::string_view part);
void append_text(std::string& text, double number);
void append_integer(std::string& text, long long number);
template <std::integral T>
void append_text(std::string& text, T number) {
  append_integer(text, static_cast<long long>(number));
}

/// Joins words and numbers. Reals get four significant digits.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(message(parts...));
}

/// "1 row" or "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// "1.5 GB".
std::string byte_size(double bytes);

}  // namespace dimscope
