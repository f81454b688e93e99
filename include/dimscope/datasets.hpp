#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dimscope/options.hpp"
#include "dimscope/parameters.hpp"
#include "dimscope/points.hpp"

namespace dimscope {

/// Synthetic points with their ground truth.
struct Dataset {
  std::size_t columns = 0;
  /// Row-major.
  std::vector<double> values;
  /// The true dimension at each row, before noise.
  std::vector<double> dimensions;
  /// 1 for an outlier and 0 for an inlier. Empty unless the data has outliers.
  std::vector<double> labels;

  std::size_t rows() const { return dimensions.size(); }
  Points points() const { return {values.data(), rows(), columns}; }
};

struct Generator {
  std::string name;
  std::string summary;
  /// The intrinsic and ambient dimensions of a benchmark manifold; 0 where parameters set them.
  std::size_t dimension = 0;
  std::size_t columns = 0;
  std::vector<Parameter> parameters;
};

/// The 24 benchmark manifolds of Campadelli et al. 2015, then gaussian, cube, sphere and two_clusters.
const std::vector<Generator>& generators();

/// Draws from the generator `name`, in any letter case. The same parameters give the same points.
///
///     generate("M7_Roll", {{"n", 2500}, {"seed", 1}})
Dataset generate(std::string_view name, const Fields& parameters = {}, const Execution& execution = {});

}  // namespace dimscope
