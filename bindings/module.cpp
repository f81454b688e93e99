#include "convert.hpp"
#include "core/memory.hpp"

namespace dimscope::python {

void bind_analysis(nb::module_& module);
void bind_compare(nb::module_& module);
void bind_calibration(nb::module_& module);
void bind_datasets(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_stream(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_outliers(nb::module_& module);
void bind_overview(nb::module_& module);
void bind_training(nb::module_& module);

namespace {

void raise_input_error(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* text) {
    PyErr_SetString(nb::module_::import_("dimscope.errors").attr("InputError").ptr(), text);
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    raise(error.what());
  } catch (const std::bad_alloc&) {
    raise("there is not enough memory for this job; use a smaller k, or set memory= to stream it");
  }
}

}  // namespace
}  // namespace dimscope::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro fixes the signature.
NB_MODULE(_core, module) {
  using namespace dimscope::python;
  nb::register_exception_translator(raise_input_error);
  module.attr("__version__") = DIMSCOPE_VERSION;
  module.def("available_memory", [] { return dimscope::memory_budget({}); });
  bind_graph(module);
  bind_kernel(module);
  bind_analysis(module);
  bind_outliers(module);
  bind_overview(module);
  bind_stream(module);
  bind_datasets(module);
  bind_calibration(module);
  bind_compare(module);
  bind_training(module);
}
