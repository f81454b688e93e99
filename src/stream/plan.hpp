#pragma once

#include <cstddef>
#include <vector>

#include "dimscope/stream.hpp"

namespace dimscope {

/// About what the program itself takes. No job is refused for needing less, whatever the limit.
inline constexpr std::size_t kNegligibleBytes = 64'000'000;

/// What a streamed job needs, and how it divides its memory limit.
struct Budget {
  /// Throws `Error` for an unknown method or a bad parameter.
  Budget(const Shape& shape, const std::vector<Request>& requests, const Options& options,
         bool has_new_points = false);

  /// Whether the limit leaves room for a few numbers per row.
  bool can_gather(const Shape& shape) const;
  void require_room_to_gather(const Shape& shape) const;
  /// In how many batches, each of which builds the tree again, lists of `k` fit beside it.
  std::size_t trees_for(const Shape& shape, std::size_t queries, std::size_t k) const;

  double limit = 0;
  /// The bytes for each of: a block, the queries of a pass with their lists, the lists kept in memory, and
  /// the resident pages of mapped files.
  std::size_t part = 0;
  /// The length of the lists of all points; 0 if a sample's lists are enough.
  std::size_t every_k = 0;
  /// Whether some request needs more than the lists of a sample.
  bool wants_rows = false;
  /// The same, leaving out requests that are free to refuse if the rows are too many.
  bool gathers = false;
  /// The bytes left for lists beside the rows and one tree over them all; 0 if they must be searched in
  /// passes.
  std::size_t beside_tree = 0;
};

}  // namespace dimscope
