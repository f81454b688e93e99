// What the default estimator reads from the first 20 ranks. docs/auto-dimension.md lists the features.
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.hpp"

namespace dimscope {

/// None of it changes when all distances are multiplied by one number.
struct Features {
  /// The uncorrected ln dimension, which has the same limit as L2N2's statistic.
  double pooled = 0;
  /// How the distances depart from the limit law. These need only a sample of the lists.
  std::vector<double> of_distances;
};

Features distance_features(const NeighborView& lists);

/// Who lists whom. `lists` are those of all points.
std::vector<double> link_features(const NeighborView& lists, double pooled);

}  // namespace dimscope
