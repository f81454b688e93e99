#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/executor.hpp"
#include "dimscope/buffer.hpp"
#include "search/encoder.hpp"

namespace dimscope {

/// Projects int16 points onto their leading principal directions. A projection brings no two points further
/// apart, so a pair that is too far apart in this short prefix needs no full comparison.
class Prefix {
 public:
  /// Nothing, if the spectrum is flat or comparing `pairs` pairs is too little work to repay the fit.
  static std::optional<Prefix> fit(const RowSet& points, const Encoder& encoder, double pairs,
                                   Executor& executor);

  const kernels::Filter& filter() const { return filter_; }
  std::size_t words() const { return filter_.words; }
  /// A prefix key exceeds the full key of the same pair by at most this, through rounding.
  Key excess() const { return excess_; }

  /// Projects up to `kBlock` row-major encoded points. The biases have half the excess taken off, so that
  /// prefix keys can be held against the same limits as full keys.
  void project(const Word* rows, std::size_t count, Word* prefixes, Key* biases) const;

 private:
  Prefix(const kernels::Filter& full, std::span<const float> directions, std::size_t stride,
         std::size_t count);

  kernels::Filter full_;
  kernels::Filter filter_;
  Buffer<Word> panels_;
  double shrink_ = 0;
  Key excess_ = 0;
};

}  // namespace dimscope
