#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/executor.hpp"
#include "core/gpu.hpp"
#include "core/scaling.hpp"
#include "dimscope/options.hpp"
#include "dimscope/points.hpp"
#include "kernels/kernels.hpp"

namespace dimscope {

inline constexpr std::size_t kMaxRows = INT32_MAX - 1024;
inline constexpr std::size_t kMaxColumns = std::size_t{1} << 22;

/// Validated points with their geometry: the one place that defines coordinates and distances.
///
/// Wrapping, scaling and normalising are applied to each row as it is read, so the input is never copied.
class Space {
 public:
  /// Throws `Error` for empty or non-finite points, or a geometry that does not fit them. Messages count
  /// rows from `first_row`, for points that are a block of something larger.
  Space(const Points& points, Geometry geometry, Executor& executor, std::size_t first_row = 0);
  /// A block of something larger, to which `scales` were fitted.
  Space(const Points& points, Geometry geometry, ColumnScales scales, Executor& executor,
        std::size_t first_row);
  /// Other rows, measured like those of `fitted` and with its column scales. With the precomputed metric,
  /// each row holds the distances to the rows of `fitted`.
  Space(const Points& points, const Space& fitted, Executor& executor, std::size_t first_row = 0);

  /// The same space, read from `coordinates`, which hold what `read` writes for each row.
  Space with_coordinates(const double* coordinates) const;

  /// The points in the host's memory, which copies those that were given on a GPU.
  const Points& points() const { return gpu_ ? gpu_->on_host() : points_; }
  bool is_on_host() const { return !gpu_ || gpu_->is_on_host(); }
  /// Whether searches among these points go to a GPU.
  bool uses_gpu() const { return gpu_ != nullptr; }
  /// The points on that GPU if they are there, and otherwise as they were given.
  const Points& closest() const { return gpu_ ? gpu_->closest() : points_; }
  /// What is known about each row, for data on a GPU and for small batches; otherwise empty.
  std::span<const RowSummary> summaries() const { return gpu_ ? gpu_->summaries() : summaries_; }
  const Geometry& geometry() const { return geometry_; }
  std::size_t rows() const { return rows_; }
  /// The length of what `read` writes.
  std::size_t columns() const { return columns_; }
  bool is_precomputed() const { return geometry_.metric == Metric::precomputed; }
  /// How the coordinates from `read` are compared; cosine is Euclidean on them.
  kernels::Norm norm() const;
  /// Empty, or each column's period after scaling, with infinity for an ordinary column.
  std::span<const double> period() const { return period_; }
  const ColumnScales& scales() const { return scales_; }
  /// Whether coordinates differ from the stored values.
  bool is_transformed() const;
  /// Whether coordinates can be read where they lie.
  bool is_in_place() const { return !is_transformed() && is_on_host() && !points_.is_fetched(); }

  /// The coordinates of a row; with the precomputed metric, its distances to all rows.
  void read(std::size_t row, double* coordinates) const;
  /// The coordinates of `row` minus `origin`, the short way round in periodic columns.
  void read_offset(std::size_t row, const double* origin, double* offset) const;
  /// The largest magnitude among the coordinates of a row.
  double magnitude(std::size_t row) const;
  /// One entry of a precomputed matrix.
  double stored_distance(std::size_t row, std::size_t other) const;
  /// Asks the cache for the start of a row that will be read soon.
  void prefetch(std::size_t row) const;

  /// The final distances from `query`, as written by `read`, to `rows`. `scratch` holds `columns()` values.
  void distances(const double* query, std::span<const Id> rows, double* out, double* scratch) const;
  /// Euclidean distances between coordinates, whatever the norm and the periods.
  void straight_lengths(const double* origin, std::span<const Id> rows, double* out, double* scratch) const;

 private:
  void measure_by(const kernels::Measure& measure, const double* query, std::span<const Id> rows, double* out,
                  double* scratch) const;
  void open_gpu_if_asked(Executor& executor);
  void summarize_small_batch(Executor& executor);
  void validate_values(Executor& executor, std::size_t first_row) const;
  void read_unnormalized(std::size_t row, double* coordinates) const;
  void read_condensed(std::size_t row, double* distances) const;

  Points points_;
  std::shared_ptr<const GpuRows> gpu_;
  Geometry geometry_;
  std::size_t rows_;
  std::size_t columns_;
  bool is_condensed_ = false;
  std::vector<double> stored_period_;
  std::vector<double> period_;
  ColumnScales scales_;
  std::vector<RowSummary> summaries_;
  const kernels::Kernels* kernels_ = &kernels::active();
};

/// Some rows of a space. Searches name a point by its position in `rows`.
struct RowSet {
  const Space* space = nullptr;
  std::span<const Id> rows;

  std::size_t size() const { return rows.size(); }
  RowSet head(std::size_t count) const { return {space, rows.first(count)}; }
  /// The rows at these `positions`.
  std::vector<Id> rows_at(std::span<const Id> positions) const;
  void read(std::size_t position, double* coordinates) const { space->read(rows[position], coordinates); }
};

/// 0, 1, ..., count - 1.
std::vector<Id> first_ids(std::size_t count);

}  // namespace dimscope
