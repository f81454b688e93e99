#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/executor.hpp"
#include "core/random.hpp"
#include "dimscope/datasets.hpp"

namespace dimscope {

/// One row to be drawn.
struct Draw {
  Random& random;
  std::size_t dimension;
  /// Zeros, to be overwritten.
  std::span<double> point;
  std::size_t row;
  std::size_t rows;
};

/// A distribution of known dimension.
struct Shape {
  const char* name;
  const char* summary;
  std::size_t dimension;
  std::size_t columns;
  void (*draw)(const Draw&);
};

std::span<const Shape> benchmark_manifolds();

/// "gaussian", "cube" or "sphere", in the fewest columns that hold it.
Shape plain_shape(std::string_view name, std::size_t dimension);

/// Zeros, or `Error` with the size if they cannot fit in memory.
Dataset allocate_dataset(std::size_t rows, std::size_t columns, const Execution& execution);

/// Shapes that differ in name or dimension are independent, even under one seed.
Dataset sample_shape(const Shape& shape, std::size_t rows, std::uint64_t seed, Executor& executor);

}  // namespace dimscope
