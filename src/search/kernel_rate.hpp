#pragma once

#include <cstddef>

#include "kernels/kernels.hpp"

namespace dimscope {

/// int16 multiply-adds per second on one thread.
struct KernelRates {
  /// With nothing else to do.
  double peak;
  /// In the search's inner loop on blocks of the given width, key tests included.
  double tiles;
};

KernelRates measure_kernel_rates(std::size_t columns);

}  // namespace dimscope
