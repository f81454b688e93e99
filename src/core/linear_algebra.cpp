#include "core/linear_algebra.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>
#include <numbers>
#include <thread>

#include "core/memory.hpp"
#include "core/random.hpp"

namespace dimscope {
namespace {

using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

constexpr std::size_t kLargestSide = 4096;
constexpr std::size_t kPointsPerBlock = 1024;
constexpr double kRoundOff = 1e-13;

Solver solve(const Matrix& matrix, int options) {
  const auto size = static_cast<Eigen::Index>(matrix.rows());
  Eigen::MatrixXd copy(size, size);
  for (Eigen::Index i = 0; i < size; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) copy(i, j) = matrix[i][j];
  }
  return Solver(copy, options);
}

std::vector<double> largest_first(const Solver& solver) {
  std::vector<double> values(solver.eigenvalues().begin(), solver.eigenvalues().end());
  std::ranges::reverse(values);
  return values;
}

/// Combines the rows of `rows` with the weights in each row of `weights`, and scales the results to length 1.
Matrix unit_combinations(const Matrix& weights, const Matrix& rows, Executor& executor) {
  Matrix columns;
  transpose(rows, columns);
  Matrix combined = products(weights, columns, executor);
  for (std::size_t row = 0; row < combined.rows(); ++row) {
    kernels::active().normalize(combined[row], combined.columns());
  }
  return combined;
}

void keep_leading(Eigenpairs& pairs, std::size_t most, double least_ratio) {
  const double least = std::max(least_ratio, kRoundOff) * pairs.values.front();
  std::size_t count = 0;
  while (count < std::min(most, pairs.values.size()) && pairs.values[count] > least) ++count;
  Matrix kept(count, pairs.vectors.columns());
  std::copy(pairs.vectors[0], pairs.vectors[count], kept[0]);
  pairs.vectors = std::move(kept);
  pairs.values.resize(count);
}

/// Subspace iteration on a block of `size` vectors. It stops when the leading half has settled.
Eigenpairs iterate_subspace(const Matrix& matrix, std::size_t size, Executor& executor) {
  constexpr std::size_t kMostSteps = 24;
  Eigenpairs pairs{{}, Matrix(size, matrix.columns())};
  Random random(0);
  for (std::size_t row = 0; row < size; ++row) {
    std::generate_n(pairs.vectors[row], matrix.columns(), [&] { return random.uniform(-1, 1); });
  }
  double previous = 0;
  for (std::size_t step = 0; step < kMostSteps; ++step) {
    const Matrix images = products(pairs.vectors, matrix, executor);
    Eigenpairs squares = symmetric_eigenpairs(products(images, images, executor));
    keep_leading(squares, size, 0);
    pairs = {std::move(squares.values), unit_combinations(squares.vectors, images, executor)};
    for (double& value : pairs.values) value = std::sqrt(value);
    const double middle = pairs.values[std::min(size / 2, pairs.values.size()) - 1];
    if (std::abs(middle - previous) < 1e-8 * pairs.values.front()) break;
    previous = middle;
  }
  return pairs;
}

/// Eigen's solver cannot be stopped, and may take a minute. So a cancelled call leaves it to end by itself.
Eigenpairs cancellable_eigenpairs(const Matrix& matrix, Executor& executor) {
  constexpr std::size_t kQuickSide = 512;
  if (matrix.rows() <= kQuickSide) return symmetric_eigenpairs(matrix);
  std::packaged_task<Eigenpairs()> task([matrix] { return symmetric_eigenpairs(matrix); });
  std::future<Eigenpairs> pairs = task.get_future();
  std::thread(std::move(task)).detach();
  while (pairs.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) executor.checkpoint();
  return pairs.get();
}

/// For a positive semi-definite matrix. A few leading pairs of a large one cost far less than all.
Eigenpairs leading_eigenpairs(const Matrix& matrix, std::size_t most, double least_ratio,
                              Executor& executor) {
  for (std::size_t size = 32; 6 * size <= matrix.rows(); size *= 2) {
    Eigenpairs pairs = iterate_subspace(matrix, size, executor);
    keep_leading(pairs, most, least_ratio);
    if (2 * pairs.values.size() <= size) return pairs;
  }
  Eigenpairs pairs = cancellable_eigenpairs(matrix, executor);
  keep_leading(pairs, most, least_ratio);
  return pairs;
}

/// Reads points as offsets from their mean, in a unit that keeps their squares in range.
class CentredPoints {
 public:
  CentredPoints(const RowSet& points, Executor& executor)
      : points_(points), origin_(points.space->columns()) {
    points.read(0, origin_.data());
    if (!points.space->period().empty()) move_to_circular_mean();
    std::vector<double> offset(origin_.size());
    mean_.resize(origin_.size());
    double largest = 0;
    for (std::size_t point = 0; point < points.size(); ++point) {
      if (point % kPointsPerBlock == 0) executor.checkpoint();
      points.space->read_offset(points.rows[point], origin_.data(), offset.data());
      for (std::size_t column = 0; column < offset.size(); ++column) mean_[column] += offset[column];
      largest = std::max(
          largest, kernels::active().largest_magnitude(ElementType::float64, offset.data(), offset.size()));
    }
    for (double& sum : mean_) sum /= static_cast<double>(points.size());
    unit_ = std::ldexp(1.0, std::max(std::ilogb(largest), -1000));
  }

  double unit() const { return unit_; }

  /// Up to `count` points from `first` on, one per row.
  Matrix read(std::size_t first, std::size_t count, Executor& executor) const {
    Matrix block(std::min(count, points_.size() - first), origin_.size());
    const double scale = 1 / unit_;
    executor.for_each("centring", block.rows(), grain_for(origin_.size()), [&](std::size_t row) {
      double* values = block[row];
      points_.space->read_offset(points_.rows[first + row], origin_.data(), values);
      for (std::size_t column = 0; column < mean_.size(); ++column) {
        values[column] = (values[column] - mean_[column]) * scale;
      }
    });
    return block;
  }

 private:
  void move_to_circular_mean() {
    const std::span<const double> period = points_.space->period();
    std::vector<double> row(period.size());
    std::vector<std::complex<double>> sums(period.size());
    for (std::size_t point = 0; point < std::min(points_.size(), kLargestSide); ++point) {
      points_.read(point, row.data());
      for (std::size_t column = 0; column < row.size(); ++column) {
        sums[column] += std::polar(1.0, 2 * std::numbers::pi * row[column] / period[column]);
      }
    }
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (std::isinf(period[column])) continue;
      origin_[column] = std::arg(sums[column]) / (2 * std::numbers::pi) * period[column];
    }
  }

  RowSet points_;
  std::vector<double> origin_;
  std::vector<double> mean_;
  double unit_ = 1;
};

Matrix scatter_matrix(const CentredPoints& centred, const RowSet& points, Executor& executor) {
  Matrix scatter(points.space->columns(), points.space->columns());
  Matrix columns;
  for (std::size_t first = 0; first < points.size(); first += kPointsPerBlock) {
    const Executor::Part part(executor, first / kPointsPerBlock, 1 + points.size() / kPointsPerBlock);
    transpose(centred.read(first, kPointsPerBlock, executor), columns);
    const Matrix more = products(columns, columns, executor);
    std::transform(more[0], more[more.rows()], scatter[0], scatter[0], std::plus());
  }
  return scatter;
}

}  // namespace

std::vector<double> symmetric_eigenvalues(const Matrix& matrix) {
  return largest_first(solve(matrix, Eigen::EigenvaluesOnly));
}

Eigenpairs symmetric_eigenpairs(const Matrix& matrix) {
  const Solver solver = solve(matrix, Eigen::ComputeEigenvectors);
  const std::size_t size = matrix.rows();
  Eigenpairs pairs{largest_first(solver), Matrix(size, size)};
  for (std::size_t i = 0; i < size; ++i) {
    std::copy_n(solver.eigenvectors().data() + (size - 1 - i) * size, size, pairs.vectors[i]);
  }
  return pairs;
}

PrincipalComponents principal_components(const RowSet& points, std::size_t most, double least_ratio,
                                         Executor& executor) {
  const std::size_t columns = points.space->columns();
  // The products between points have the same eigenvalues as those between columns, and may be fewer.
  const bool is_wide = columns > std::min(points.size(), kLargestSide);
  const std::size_t fitted = is_wide ? std::min(points.size(), kLargestSide) : points.size();
  require_memory(16.0 * static_cast<double>(columns * std::min(fitted, kLargestSide)), "principal components",
                 executor.execution());
  const CentredPoints centred(points, executor);
  const Matrix block = is_wide ? centred.read(0, fitted, executor) : Matrix();
  const Matrix square =
      is_wide ? products(block, block, executor) : scatter_matrix(centred, points, executor);
  Eigenpairs axes = leading_eigenpairs(square, most, least_ratio, executor);
  if (is_wide) axes.vectors = unit_combinations(axes.vectors, block, executor);

  const double total = trace(square);
  PrincipalComponents components;
  for (const double value : axes.values) {
    components.spreads.push_back(centred.unit() * std::sqrt(value / static_cast<double>(fitted - 1)));
    components.shares.push_back(value / total);
  }
  components.scores.reshape(points.size(), axes.values.size());
  for (std::size_t first = 0; first < points.size(); first += kPointsPerBlock) {
    const Matrix scores = products(centred.read(first, kPointsPerBlock, executor), axes.vectors, executor);
    std::transform(scores[0], scores[scores.rows()], components.scores[first],
                   [&](double score) { return score * centred.unit(); });
  }
  return components;
}

}  // namespace dimscope
