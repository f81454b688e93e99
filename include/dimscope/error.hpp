#pragma once

#include <stdexcept>

namespace dimscope {

/// Bad input or usage. The message names the value and the fix.
class Error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The progress callback asked to stop.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

}  // namespace dimscope
