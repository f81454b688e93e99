#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

#include "search/block.hpp"
#include "search/coded_points.hpp"
#include "search/shortlists.hpp"
#include "search/verifier.hpp"

namespace dimscope {

/// One thread's comparison of a block of rows with a block of panels: first in the prefix, then in full.
class BlockScanner {
 public:
  explicit BlockScanner(const Codec& codec) : codec_(codec) {}

  /// The scanner works with its own copies of the limits, so that it holds no lock while it computes.
  /// Stale limits are higher, and only let more through.
  using Limits = std::array<Key, kBlock>;
  alignas(64) Limits row_limit{};
  alignas(64) Limits column_limit{};

  /// The rows that pass against the panel of `columns` starting at `first`.
  const kernels::Hits& scan(const Block& rows, const Block& columns, std::size_t first);

 private:
  const Codec& codec_;
  const kernels::Kernels& kernels_ = kernels::active();
  HitBuffer survivors_;
  HitBuffer buffer_;
  kernels::Hits hits_ = buffer_.hits();
  std::size_t panels_without_prefix_ = 0;
};

/// The shortlists of a scan, which threads share block by block.
class SharedLists {
 public:
  SharedLists(const Goal& goal, const Codec& codec, bool roomy, const CodedPoints& queries, std::size_t count,
              Executor& executor);

  /// Offers the rows to the lists of the columns, which are block `column_block` of the queries. Given a
  /// `row_block`, also offers the columns to the lists of the rows.
  static constexpr std::size_t kNoLists = SIZE_MAX;
  void compare(BlockScanner& scanner, const Block& rows, std::size_t row_block, const Block& columns,
               std::size_t column_block);

  /// The highest limit in a block, when it was last compared.
  Key highest_limit(std::size_t block) const {
    return blocks_[block].highest.load(std::memory_order_relaxed);
  }

  /// Verifies every list, and returns the queries that it could not prove.
  std::vector<Query> verify(Executor& executor);

 private:
  struct alignas(64) Guard {
    std::mutex mutex;
    std::atomic<Key> highest = kernels::kNoLimit;
  };

  void copy_limits(std::size_t block, BlockScanner::Limits& limits);
  void note_limits(std::size_t block, const BlockScanner::Limits& limits);

  const Goal& goal_;
  const Codec& codec_;
  const CodedPoints& queries_;
  std::size_t count_;
  std::int64_t window_;
  Shortlists lists_;
  std::vector<Guard> blocks_;
};

}  // namespace dimscope
