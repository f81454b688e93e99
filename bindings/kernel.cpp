#include "convert.hpp"
#include "core/gpu.hpp"
#include "search/kernel_rate.hpp"

namespace dimscope::python {

void bind_kernel(nb::module_& module) {
  module.def(
      "kernel_name", [] { return kernels::active().name; },
      "The instruction set that searches use: avx512, avx2, neon or portable.");
  module.def("has_gpu_support", has_gpu_support);
  module.def("kernel_rates", [](std::size_t columns) {
    const KernelRates rates = measure_kernel_rates(columns);
    return nb::make_tuple(rates.peak, rates.tiles);
  });
}

}  // namespace dimscope::python
