#include "convert.hpp"
#include "core/declare.hpp"

namespace dimscope::python {
namespace {

template <class T>
using Lists = nb::ndarray<const T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

NeighborGraph search(const Matrix& points, const std::optional<Matrix>& queries, const nb::dict& given,
                     nb::handle progress) {
  Fields arguments = to_fields(given);
  const Options options = to_options(arguments, progress);
  const Parameter declared = neighbors_parameter("k", {}, 1, "neighbours per row");
  const std::size_t k = resolve_parameters("neighbors", {&declared, 1}, arguments).count("k");
  return without_gil([&] {
    return queries ? neighbors(to_points(points), to_points(*queries), k, options)
                   : neighbors(to_points(points), k, options);
  });
}

NeighborGraph import_arrays(const Lists<std::int64_t>& indices, const Lists<double>& distances,
                            bool squared) {
  if (indices.shape(1) != distances.shape(1)) throw Error("indices and distances must have the same shape");
  return without_gil([&] {
    return NeighborGraph::from_arrays({indices.data(), indices.size()}, {distances.data(), distances.size()},
                                      indices.shape(1), squared);
  });
}

template <class T>
auto view_of(const NeighborGraph& graph, std::span<const T> values) {
  return nb::ndarray<nb::numpy, const T>(values.data(), {graph.rows(), graph.k()}, nb::handle());
}

}  // namespace

void bind_graph(nb::module_& module) {
  nb::class_<NeighborGraph>(module, "Graph")
      .def_prop_ro("indices", [](const NeighborGraph& graph) { return view_of(graph, graph.indices()); })
      .def_prop_ro("distances", [](const NeighborGraph& graph) { return view_of(graph, graph.distances()); })
      .def("save", &NeighborGraph::save, nb::call_guard<nb::gil_scoped_release>())
      .def_static("load", &NeighborGraph::load, nb::call_guard<nb::gil_scoped_release>())
      .def_static("from_arrays", import_arrays);
  module.def("neighbors", search, nb::arg("points"), nb::arg("queries").none(), nb::arg("arguments"),
             nb::arg("progress").none());
}

}  // namespace dimscope::python
