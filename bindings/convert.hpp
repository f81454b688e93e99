// Conversions between Python objects and the library's types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <utility>
#include <vector>

#include "dimscope/dimscope.hpp"

namespace dimscope::python {

namespace nb = nanobind;

using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig>;

Points to_points(const Matrix& matrix);
Input to_input(const std::optional<Matrix>& points, const NeighborGraph* graph,
               const std::optional<Matrix>& new_points);
Fields to_fields(const nb::dict& dictionary);
Task to_task(const std::string& name);

/// Takes the common options out of `arguments`. Progress checks for Ctrl-C, then calls `progress` unless it
/// is None; `progress` must outlive the options.
Options to_options(Fields& arguments, nb::handle progress);

/// A list of (task, method, parameters, may_refuse).
std::vector<Request> to_requests(const nb::list& requests);

nb::dict from_fields(const Fields& fields);
nb::dict from_result(Result result);
nb::list from_results(std::vector<Result> results);
nb::list from_parameters(const std::vector<Parameter>& parameters);
/// A NumPy array that owns `values`; two-dimensional if `columns` is given.
nb::object from_values(std::vector<double> values, std::size_t columns = 0);

/// Runs `action` with the GIL released.
template <class Action>
auto without_gil(const Action& action) {
  const nb::gil_scoped_release release;
  return action();
}

}  // namespace dimscope::python
