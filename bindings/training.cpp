// What the program that fits the default estimator needs, so that it sees the very features that users get.
#include "analysis/context.hpp"
#include "convert.hpp"
#include "dimension/auto_features.hpp"
#include "scale/curve.hpp"

namespace dimscope::python {
namespace {

nb::tuple auto_features(const Matrix& matrix, const nb::dict& common) {
  Fields arguments = to_fields(common);
  const Options options = extract_options(arguments);
  Executor executor(options.execution);
  const std::unique_ptr<Source> source = open_source(to_points(matrix), options, executor);
  Shared shared{*source, options, executor};
  const Context context(shared);
  const NeighborView lists = context.sample(kFirstRanks);
  Features features = distance_features(lists);
  std::vector<double> of_links;
  if (lists.size() == context.size()) of_links = link_features(lists, features.pooled);
  return nb::make_tuple(context.population(), features.pooled, from_values(std::move(features.of_distances)),
                        from_values(std::move(of_links)));
}

}  // namespace

void bind_training(nb::module_& module) { module.def("auto_features", auto_features); }

}  // namespace dimscope::python
