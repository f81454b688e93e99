// The spreads come from concentration steps (Rousseeuw and Van Driessen 1999), so outliers do not widen them.
#include "outlier/whitened.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linear_algebra.hpp"
#include "core/statistics.hpp"
#include "outlier/landmarks.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kMostAxes = 64;
constexpr std::size_t kPointsPerAxis = 6;
constexpr double kCoreShare = 0.8;
constexpr int kConcentrationSteps = 2;
/// Relative to the mean variance.
constexpr double kRidge = 1e-3;
constexpr std::size_t kLandmarksPerNeighbor = 32;
constexpr std::size_t kRowsPerBlock = std::size_t{1} << 16;

}  // namespace

void WhitenedDistance::fit_spreads(const Frame::Placed& placed, std::span<const double> remoteness,
                                   Executor& executor) {
  const std::size_t axes = frame_.axes();
  // The margin keeps rows that tie with the limit together, whatever their round-off.
  const double limit = quantile({remoteness.begin(), remoteness.end()}, kCoreShare) + 1e-9;
  std::vector<const double*> core;
  for (std::size_t row = 0; row < remoteness.size(); ++row) {
    if (remoteness[row] <= limit) core.push_back(placed.coordinates[row]);
  }
  const auto count = static_cast<double>(core.size());
  std::vector<double> mean(axes);
  for (const double* row : core) {
    for (std::size_t axis = 0; axis < axes; ++axis) mean[axis] += row[axis];
  }
  for (double& sum : mean) sum /= count;
  Matrix by_axis(axes, core.size());
  for (std::size_t i = 0; i < core.size(); ++i) {
    for (std::size_t axis = 0; axis < axes; ++axis) by_axis[axis][i] = core[i][axis] - mean[axis];
  }
  Eigenpairs pairs = symmetric_eigenpairs(products(by_axis, by_axis, executor));
  const double total = std::accumulate(pairs.values.begin(), pairs.values.end(), 0.0) / count;
  ridge_ = std::max(kRidge * total / static_cast<double>(axes), 1e-30);
  whitener_ = std::move(pairs.vectors);
  centre_.resize(axes);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const double spread = std::sqrt(pairs.values[axis] / count + ridge_);
    for (double& entry : std::span(whitener_[axis], axes)) entry /= spread;
    centre_[axis] = std::inner_product(mean.begin(), mean.end(), whitener_[axis], 0.0);
  }
}

std::vector<double> WhitenedDistance::whiten(const Frame::Placed& placed, Executor& executor) const {
  const std::size_t axes = frame_.axes();
  const Matrix rotated = products(placed.coordinates, whitener_, executor);
  std::vector<double> whitened(rotated.rows() * axes);
  for (std::size_t row = 0; row < rotated.rows(); ++row) {
    std::transform(rotated[row], rotated[row] + axes, centre_.begin(), &whitened[row * axes], std::minus());
  }
  return whitened;
}

std::optional<WhitenedDistance> WhitenedDistance::fit(const RowSet& points, std::span<const Id> landmarks,
                                                      std::vector<double> remoteness, Executor& executor) {
  const std::vector<Id> rows = rows_at(points, landmarks);
  const RowSet landmark_set{points.space, rows};
  std::optional<Frame> frame =
      Frame::spanning(landmark_set, std::min(kMostAxes, points.size() / kPointsPerAxis), executor);
  if (!frame) return std::nullopt;
  WhitenedDistance fitted(std::move(*frame));
  const std::size_t axes = fitted.frame_.axes();
  const Frame::Placed placed = fitted.frame_.place(points, executor);
  fitted.fit_spreads(placed, remoteness, executor);
  for (int step = 0; step < kConcentrationSteps; ++step) {
    const std::vector<double> whitened = fitted.whiten(placed, executor);
    for (std::size_t row = 0; row < points.size(); ++row) {
      const double* own = &whitened[row * axes];
      remoteness[row] = std::inner_product(own, own + axes, own, placed.residuals[row] / fitted.ridge_);
    }
    fitted.fit_spreads(placed, remoteness, executor);
  }
  fitted.landmarks_ = fitted.whiten(fitted.frame_.place(landmark_set, executor), executor);
  return fitted;
}

std::vector<double> WhitenedDistance::measure(const RowSet& rows, Executor& executor) const {
  const std::size_t axes = frame_.axes();
  const Space landmarks(Points(landmarks_.data(), landmarks_.size() / axes, axes), Geometry{}, executor);
  const std::size_t k = std::max<std::size_t>(landmarks.rows() / kLandmarksPerNeighbor, 3);
  const std::vector<Id> ids = first_ids(std::max(landmarks.rows(), std::min(rows.size(), kRowsPerBlock)));
  std::vector<double> measures(rows.size());
  for (std::size_t first = 0; first < rows.size(); first += kRowsPerBlock) {
    const Executor::Part part(executor, first / kRowsPerBlock, (rows.size() - 1) / kRowsPerBlock + 1);
    const std::size_t count = std::min(kRowsPerBlock, rows.size() - first);
    const Frame::Placed placed = frame_.place({rows.space, rows.rows.subspan(first, count)}, executor);
    const std::vector<double> whitened = whiten(placed, executor);
    const Space block(Points(whitened.data(), count, axes), landmarks, executor);
    const auto score = [&](std::size_t row, std::span<Neighbor> found) {
      const double outside = placed.residuals[row] / ridge_;
      for (Neighbor& neighbor : found)
        neighbor.distance = std::sqrt(neighbor.distance * neighbor.distance + outside);
      measures[first + row] = log_mean_distance(found);
    };
    visit_landmarks(RowSet{&block, ids}.head(count), RowSet{&landmarks, ids}.head(landmarks.rows()), k, score,
                    executor);
  }
  return measures;
}

}  // namespace dimscope
