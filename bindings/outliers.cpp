#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "core/option_names.hpp"

namespace dimscope::python {
namespace {

nb::tuple from_reason(const Reason& reason) {
  nb::list neighbors;
  for (const Reason::Neighbor& each : reason.neighbors)
    neighbors.append(nb::make_tuple(each.row, each.distance, each.lid));
  nb::list columns;
  for (const Reason::Column& each : reason.columns)
    columns.append(nb::make_tuple(each.column, each.value, each.typical, each.share));
  return nb::make_tuple(reason.row, reason.lid, reason.copies, neighbors, columns, reason.in_group);
}

nb::list find_reasons(const std::optional<Matrix>& points, const NeighborGraph* graph,
                      const std::optional<Matrix>& new_points, const std::vector<std::size_t>& rows,
                      const nb::dict& given, nb::handle progress) {
  const Input input = to_input(points, graph, new_points);
  Fields parameters = to_fields(given);
  const Options options = to_options(parameters, progress);
  nb::list converted;
  for (const Reason& reason :
       without_gil([&] { return outlier_reasons(input, rows, parameters, options); })) {
    converted.append(from_reason(reason));
  }
  return converted;
}

std::string scaling_for_table(const nb::dict& given) {
  Fields arguments = to_fields(given);
  return std::string(scaling_name(table_scaling(extract_options(arguments).geometry)));
}

}  // namespace

void bind_outliers(nb::module_& module) {
  module.def("outlier_reasons", find_reasons, nb::arg("points").none(), nb::arg("graph").none(),
             nb::arg("new_points").none(), nb::arg("rows"), nb::arg("arguments"), nb::arg("progress").none());
  module.def("table_scaling", scaling_for_table);
}

}  // namespace dimscope::python
