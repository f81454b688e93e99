#pragma once

#include <cstddef>

#include "core/executor.hpp"
#include "dimscope/points.hpp"

namespace dimscope {

/// The number of points behind a square or condensed distance matrix. Throws `Error` for any other shape.
std::size_t distance_matrix_size(const Points& matrix);

/// Throws `Error` unless the square `matrix` is symmetric with a zero diagonal, up to round-off.
void require_symmetry(const Points& matrix, Executor& executor);

}  // namespace dimscope
