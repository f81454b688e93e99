#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "dimscope/parameters.hpp"

namespace dimscope {

struct Interval {
  double low = 0;
  double high = 0;
};

/// Something done to the data, or a reason for care. `code` is stable; `message` is for people.
struct Warning {
  std::string code;
  std::string message;
};

struct Result {
  std::string method;
  /// The global dimension, or the median of local dimensions. NaN where there is none.
  double value = std::numeric_limits<double>::quiet_NaN();
  /// A 95% interval for `value`.
  std::optional<Interval> interval;
  /// Local dimensions or outlier scores, one per input row, in input order.
  std::vector<double> values;
  /// The parameters as used, defaults included.
  Fields parameters;
  /// Further findings: always `n_rows` and `n_distinct`, then what the method adds.
  Fields details;
  std::vector<Warning> warnings;
};

}  // namespace dimscope
