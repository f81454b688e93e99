#pragma once

#include <cstdint>

namespace dimscope {

/// What one pass learns about a row, which spares later steps from reading it.
struct RowSummary {
  /// Of its coordinates.
  std::uint64_t hash;
  double magnitude;
  /// The largest magnitude among both its stored values and its coordinates; NaN if any is.
  double largest;
};

}  // namespace dimscope
