#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/executor.hpp"
#include "dimscope/buffer.hpp"
#include "dimscope/points.hpp"
#include "kernels/kernels.hpp"

namespace dimscope {

/// A few row-major float coordinates for each point.
struct Sketch {
  Sketch(std::size_t size, std::size_t columns) : size(size), columns(columns), values(size * columns) {}

  float* row(std::size_t point) { return values.data() + point * columns; }
  const float* row(std::size_t point) const { return values.data() + point * columns; }

  std::size_t size;
  std::size_t columns;
  Buffer<float> values;
};

/// The leaf order of a k-d tree: every panel is a cell, and so is every aligned run of `fanout` cells.
std::vector<Id> spatial_order(const Sketch& sketch, std::size_t fanout, Executor& executor);

/// Bounding boxes, in the layout of `kernels::box_keys`.
class Boxes {
 public:
  Boxes(std::size_t count, std::size_t columns);

  std::size_t count() const { return count_; }
  const float* group(std::size_t index) const {
    return values_.data() + index * 2 * kernels::kFanout * columns_;
  }
  float low(std::size_t box, std::size_t column) const { return values_[place(box, column)]; }
  float high(std::size_t box, std::size_t column) const {
    return values_[place(box, column) + kernels::kFanout];
  }

  /// Widens a box, which starts empty, to hold [low, high] in one column.
  void cover(std::size_t box, std::size_t column, float low, float high);
  void cover_points(std::size_t box, const Sketch& sketch, std::span<const Id> points);

 private:
  std::size_t place(std::size_t box, std::size_t column) const {
    return (box / kernels::kFanout * columns_ + column) * 2 * kernels::kFanout + box % kernels::kFanout;
  }

  std::size_t count_;
  std::size_t columns_;
  Buffer<float> values_;
};

}  // namespace dimscope
