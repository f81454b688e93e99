// All that the library knows of the GPU, besides `scan_on_gpu`. src/search/cuda implements it; a build
// without CUDA gets src/search/without_gpu.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/executor.hpp"
#include "core/row_summary.hpp"
#include "dimscope/options.hpp"
#include "dimscope/points.hpp"

namespace dimscope {

bool has_gpu_support();

/// Points that a GPU is to search, whichever memory they were given in. Any thread may call it.
class GpuRows {
 public:
  virtual ~GpuRows() = default;

  /// The points in the card's memory or, if they do not fit there, as they were given.
  virtual const Points& closest() const = 0;
  /// One for each row; empty if the rows are scaled or are not on the card.
  virtual std::span<const RowSummary> summaries() const = 0;

  /// Points given on the card are copied to the host by the first call of this.
  virtual const Points& on_host() const = 0;
  virtual bool is_on_host() const = 0;
  /// Valid until the thread's next call. Reading a few rows this way does not copy the rest.
  virtual const void* row_on_host(std::size_t row) const = 0;
};

/// Throws `Error` if there is no usable GPU.
std::shared_ptr<const GpuRows> open_on_gpu(const Points& points, const Geometry& geometry,
                                           Executor& executor);

/// For points on the card, `Kernels::hash` of each `run` of their values.
std::vector<std::uint64_t> hash_runs_on_gpu(const Points& points, std::size_t run);

}  // namespace dimscope
