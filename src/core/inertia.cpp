#include "core/inertia.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "core/linear_algebra.hpp"
#include "core/random.hpp"
#include "kernels/wide.hpp"

namespace dimscope {
namespace {

/// The tridiagonal matrix that Lanczos's method builds.
struct Tridiagonal {
  std::vector<double> diagonal;
  /// The squares of the entries beside the diagonal, after a zero.
  std::vector<double> couplings{0};

  /// Laguerre's iteration on the characteristic polynomial, which descends from any upper bound.
  double largest_eigenvalue(double bound) const {
    const auto size = static_cast<double>(diagonal.size());
    for (double step = bound; step > 1e-12 * bound; bound -= step) {
      // The last two leading minors of bound - T, each with its first two derivatives.
      std::array<double, 3> last{1, 0, 0};
      std::array<double, 3> before{};
      const double scale = 1 / bound;
      for (std::size_t i = 0; i < diagonal.size(); ++i) {
        const double a = 1 - diagonal[i] * scale;
        const double b = couplings[i] * scale * scale;
        before = std::exchange(last, {a * last[0] - b * before[0], a * last[1] - b * before[1] + last[0],
                                      a * last[2] - b * before[2] + 2 * last[1]});
      }
      if (last[0] <= 0) break;
      const double first = last[1] / last[0];
      const double second = first * first - last[2] / last[0];
      step = bound * size / (first + std::sqrt(std::max((size - 1) * (size * second - first * first), 0.0)));
    }
    return bound;
  }
};

double dot(const double* a, const double* b, std::size_t count) {
  return std::transform_reduce(a, a + count, b, 0.0);
}

/// Subtracts from each later row its part along `kCount` finished pivot rows, in the upper triangle.
template <std::size_t kCount>
void eliminate(Matrix& matrix, std::size_t first_pivot, std::size_t end_row) {
  for (std::size_t i = first_pivot + kCount; i < end_row; ++i) {
    std::array<const double*, kCount> pivots{};
    std::array<double, kCount> factors{};
    for (std::size_t p = 0; p < kCount; ++p) {
      pivots[p] = matrix[first_pivot + p];
      factors[p] = pivots[p][i] / pivots[p][first_pivot + p];
    }
    double* __restrict row = matrix[i];
    for (std::size_t j = i / 8 * 8; j < matrix.stride(); ++j) {
      double value = row[j];
      for (std::size_t p = 0; p < kCount; ++p) value -= factors[p] * pivots[p][j];
      row[j] = value;
    }
  }
}

/// By Sylvester's law, as many eigenvalues are positive as pivots in symmetric elimination. Nothing if a
/// pivot is below `least` in magnitude, which would magnify round-off.
std::optional<std::size_t> count_positive_pivots(Matrix& matrix, double least) {
  constexpr std::size_t kBlock = 4;
  const std::size_t size = matrix.rows();
  std::size_t positive = 0;
  for (std::size_t block = 0; block < size; block += kBlock) {
    const std::size_t end = std::min(size, block + kBlock);
    for (std::size_t p = block; p < end; ++p) {
      if (std::abs(matrix[p][p]) < least) return std::nullopt;
      positive += matrix[p][p] > 0 ? 1 : 0;
      eliminate<1>(matrix, p, end);
    }
    eliminate<kBlock>(matrix, block, size);
  }
  return positive;
}

}  // namespace

double largest_eigenvalue(const Matrix& matrix) {
  constexpr std::size_t kStepsPerCheck = 3;
  constexpr std::size_t kMostSteps = 150;
  constexpr double kSettled = 1e-9;
  const std::size_t size = matrix.rows();
  Matrix full = matrix;
  mirror_lower(full);
  const double bound = (1 + kSettled) * trace(matrix);
  Matrix vector(1, size);
  Matrix image;
  std::vector<double> previous(size);
  Random random(0);
  std::generate_n(vector[0], size, [&] { return random.uniform(-1, 1); });
  kernels::active().normalize(vector[0], size);
  Tridiagonal tridiagonal;
  double largest = 0;
  for (std::size_t step = 1; step <= kMostSteps; ++step) {
    products(vector, full, image);
    const double diagonal = dot(image[0], vector[0], size);
    const double coupling = std::sqrt(tridiagonal.couplings.back());
    for (std::size_t i = 0; i < size; ++i) image[0][i] -= diagonal * vector[0][i] + coupling * previous[i];
    const double length = std::sqrt(dot(image[0], image[0], size));
    tridiagonal.diagonal.push_back(diagonal);
    if (length <= kSettled * bound) return tridiagonal.largest_eigenvalue(bound);
    if (step % kStepsPerCheck == 0) {
      const double before = std::exchange(largest, tridiagonal.largest_eigenvalue(bound));
      if (largest - before <= kSettled * largest) return largest;
    }
    tridiagonal.couplings.push_back(length * length);
    std::copy_n(vector[0], size, previous.begin());
    for (std::size_t i = 0; i < size; ++i) vector[0][i] = image[0][i] / length;
  }
  return symmetric_eigenvalues(matrix).front();
}

std::size_t count_eigenvalues_above(const Matrix& matrix, double threshold) {
  Matrix shifted;
  transpose(matrix, shifted);
  for (std::size_t i = 0; i < matrix.rows(); ++i) shifted[i][i] -= threshold;
  const double least = 1e-5 * threshold + 1e-9 * trace(matrix);
  if (const auto count = kernels::wide([&] { return count_positive_pivots(shifted, least); })) return *count;
  return std::ranges::count_if(symmetric_eigenvalues(matrix),
                               [&](double value) { return value > threshold; });
}

}  // namespace dimscope
