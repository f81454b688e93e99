#pragma once

#include <cassert>
#include <cstddef>
#include <memory>
#include <span>

#include "dimscope/buffer.hpp"
#include "dimscope/points.hpp"

namespace dimscope {

/// Neighbour lists of equal length, each in rising order of distance. Narrowing a view copies nothing.
class NeighborView {
 public:
  NeighborView(const Id* ids, const double* distances, std::size_t size, std::size_t k, std::size_t stride)
      : ids_(ids), distances_(distances), size_(size), k_(k), stride_(stride) {}

  /// The number of lists.
  std::size_t size() const { return size_; }
  std::size_t k() const { return k_; }
  std::span<const Id> ids(std::size_t list) const { return {ids_ + list * stride_, k_}; }
  std::span<const double> distances(std::size_t list) const { return {distances_ + list * stride_, k_}; }

  /// The nearest `k` of every list.
  NeighborView first(std::size_t k) const {
    assert(k <= k_);
    return {ids_, distances_, size_, k, stride_};
  }
  /// The first `size` lists.
  NeighborView head(std::size_t size) const {
    assert(size <= size_);
    return {ids_, distances_, size, k_, stride_};
  }

 private:
  const Id* ids_;
  const double* distances_;
  std::size_t size_;
  std::size_t k_;
  std::size_t stride_;
};

/// Owns what a `NeighborView` shows.
struct NeighborTable {
  static constexpr double kBytesPerNeighbor = sizeof(Id) + sizeof(double);

  NeighborTable() = default;
  NeighborTable(std::size_t size, std::size_t k) : size(size), k(k), ids(size * k), distances(size * k) {}

  NeighborView view() const {
    return mapped ? *mapped : NeighborView(ids.data(), distances.data(), size, k, k);
  }

  std::size_t size = 0;
  std::size_t k = 0;
  Buffer<Id> ids;
  Buffer<double> distances;
  /// Lists in a file, in place of the two buffers. It keeps the file open.
  std::shared_ptr<const NeighborView> mapped;
};

}  // namespace dimscope
