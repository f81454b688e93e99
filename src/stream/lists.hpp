#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "stream/nearest_pass.hpp"

namespace dimscope {

/// Some of the stream's points, whose values are at hand.
struct HeldQueries {
  Points values;
  /// Their rows in `values`.
  std::span<const Id> positions;
  /// From a position to the first row of the stream that holds the point.
  std::function<std::uint64_t(Id position)> row_of;
};

using FoundSink = std::function<void(Id position, std::span<const Found> list)>;

/// How many queries with lists of `depth` fit in `bytes`; never so few that a pass does little but read.
std::size_t queries_per_pass(const Shape& shape, std::size_t depth, std::size_t bytes);

/// Gives `sink` each query's k nearest points outside its exclusion window, in the order of the queries. They
/// take as many passes as `bytes` demands.
void search_stream(Stream& stream, const Setting& setting, const HeldQueries& queries, std::size_t k,
                   const Eligible& eligible, std::size_t bytes, const FoundSink& sink,
                   const Execution& execution);

}  // namespace dimscope
