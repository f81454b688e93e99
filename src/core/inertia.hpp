// Counting the large eigenvalues of a positive semi-definite matrix, at a fraction of the cost of finding
// them. Only the lower triangle is read.
#pragma once

#include <cstddef>

#include "core/matrix.hpp"

namespace dimscope {

/// To about nine digits.
double largest_eigenvalue(const Matrix& matrix);

std::size_t count_eigenvalues_above(const Matrix& matrix, double threshold);

}  // namespace dimscope
