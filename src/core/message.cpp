#include "core/message.hpp"

#include <array>
#include <charconv>

namespace dimscope {

void append_text(std::string& text, std::string_view part) { text += part; }

void append_text(std::string& text, double number) {
  std::array<char, 32> digits{};
  text.append(digits.data(),
              std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 4).ptr);
}

void append_integer(std::string& text, long long number) { text += std::to_string(number); }

std::string counted(std::size_t count, std::string_view noun) {
  return message(count, " ", noun, count == 1 ? "" : "s");
}

std::string byte_size(double bytes) {
  if (bytes >= 1e12) return message(bytes / 1e12, " TB");
  return bytes >= 1e9 ? message(bytes / 1e9, " GB") : message(bytes / 1e6, " MB");
}

}  // namespace dimscope
