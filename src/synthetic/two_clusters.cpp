// The synthetic benchmark of Anderberg, Bailey, Campello, Houle, Marques, Radovanovic and Zimek 2024.
// Orientations here are exactly uniform; the authors orthonormalise a matrix of uniform entries.
#include "synthetic/two_clusters.hpp"

#include <atomic>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "core/special.hpp"
#include "synthetic/shapes.hpp"

namespace dimscope {
namespace {

using Vector = std::array<double, kClusterColumns>;

constexpr double kOutlierTail = 0.05;
constexpr double kOverlapTail = 1e-5;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(Vector& sum, double factor, const Vector& vector) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * vector[i];
}

struct Cluster {
  Cluster(std::size_t dimension, Random& random)
      : dimension(dimension),
        outlier_squares(chi_square_upper_quantile(static_cast<double>(dimension), kOutlierTail)),
        overlap_squares(chi_square_upper_quantile(static_cast<double>(dimension), kOverlapTail)) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      Vector direction;
      for (double& value : direction) value = random.normal();
      for (std::size_t earlier = 0; earlier < axis; ++earlier) {
        add_multiple(direction, -dot(direction, axes[earlier]), axes[earlier]);
      }
      add_multiple(axes[axis], 1 / std::sqrt(dot(direction, direction)), direction);
      add_multiple(centre, random.uniform(-10, 10), axes[axis]);
    }
  }

  double squares_from_centre(Vector point) const {
    add_multiple(point, -1, centre);
    return dot(point, point);
  }

  std::size_t dimension;
  double outlier_squares;
  /// If a point of the other cluster is nearer than this, both are drawn again.
  double overlap_squares;
  std::array<Vector, kClusterColumns> axes{};
  Vector centre{};
};

}  // namespace

Dataset two_clusters(std::array<std::size_t, 2> dimensions, std::size_t rows, std::uint64_t seed,
                     Executor& executor) {
  Dataset data = allocate_dataset(rows, kClusterColumns, executor.execution());
  data.labels.resize(rows);
  Random layout(seed, dimensions[0] * (kClusterColumns + 1) + dimensions[1]);
  std::atomic<bool> overlaps = true;
  while (overlaps.exchange(false)) {
    const std::array clusters{Cluster(dimensions[0], layout), Cluster(dimensions[1], layout)};
    const std::uint64_t row_seed = layout.bits();
    executor.for_each("generating", rows, grain_for(kClusterColumns * kClusterColumns), [&](std::size_t row) {
      const std::size_t side = 2 * row / rows;
      const Cluster& own = clusters[side];
      Random random(row_seed, row);
      Vector point = own.centre;
      for (std::size_t axis = 0; axis < own.dimension; ++axis) {
        add_multiple(point, random.normal(), own.axes[axis]);
      }
      std::copy(point.begin(), point.end(), &data.values[row * kClusterColumns]);
      data.dimensions[row] = static_cast<double>(own.dimension);
      data.labels[row] = own.squares_from_centre(point) > own.outlier_squares ? 1 : 0;
      const Cluster& other = clusters[1 - side];
      if (other.squares_from_centre(point) < other.overlap_squares) overlaps = true;
    });
  }
  return data;
}

}  // namespace dimscope
