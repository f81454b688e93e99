// Eigenvalues of symmetric matrices, and principal components.
#pragma once

#include <cstddef>
#include <vector>

#include "core/executor.hpp"
#include "core/matrix.hpp"
#include "core/space.hpp"

namespace dimscope {

/// Largest first. Only the lower triangle is read.
std::vector<double> symmetric_eigenvalues(const Matrix& matrix);

struct Eigenpairs {
  /// Largest first.
  std::vector<double> values;
  /// One unit vector per row.
  Matrix vectors;
};

/// Only the lower triangle is read.
Eigenpairs symmetric_eigenpairs(const Matrix& matrix);

struct PrincipalComponents {
  /// The standard deviation along each component, largest first.
  std::vector<double> spreads;
  /// Each component's share of the total variance.
  std::vector<double> shares;
  /// One row per point and one column per component: the centred coordinates, in the units of the data.
  Matrix scores;
};

/// The leading components of at least two distinct points: at most `most`, and only those whose variance is
/// above `least_ratio` times the largest and above round-off. Periodic columns are cut opposite their
/// circular mean. With over 4,096 columns, the axes are fitted to the first 4,096 points.
PrincipalComponents principal_components(const RowSet& points, std::size_t most, double least_ratio,
                                         Executor& executor);

}  // namespace dimscope
