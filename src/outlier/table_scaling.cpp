// experiments/outlier_auto.py measures the alternatives.
#include "dimscope/outliers.hpp"

namespace dimscope {

Scaling table_scaling(const Geometry& geometry) {
  const bool compares_amounts = geometry.metric == Metric::euclidean ||
                                geometry.metric == Metric::manhattan || geometry.metric == Metric::chebyshev;
  // One period for all columns makes them angles in one unit.
  return compares_amounts && geometry.period.size() != 1 ? Scaling::trimmed_minmax : Scaling::none;
}

}  // namespace dimscope
