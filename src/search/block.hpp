// The unit of a scan: up to kBlock encoded points, as rows or as panels.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>

#include "dimscope/buffer.hpp"
#include "kernels/kernels.hpp"

namespace dimscope {

inline constexpr std::size_t kBlock = 256;

/// Encoded points with their biases. Panels are padded with copies of their last point.
struct Coded {
  const kernels::Word* words = nullptr;
  const kernels::Key* bias = nullptr;
};

struct Block {
  std::size_t size = 0;
  Coded full;
  /// Null where the scan has no prefix.
  Coded prefix;
  /// For each point, its position in the references and its input row.
  const Id* id = nullptr;
  const Id* origin = nullptr;
};

/// Room for the hits of one block against one panel.
struct alignas(64) HitBuffer {
  kernels::Hits hits() { return {rows.data(), keys.data(), 0}; }

  std::array<kernels::Key, (kBlock + 1) * kernels::kPanel> keys;
  std::array<Id, kBlock + 1> rows;
};

/// 0, 1, ..., kBlock - 1 or, from a given panel, the rows of that panel and then of ever wider cells round
/// it.
const Id* every_row(std::size_t from_panel = 0);

/// A permutation of [0, count) under which consecutive indices land far apart.
std::size_t scattered(std::size_t index, std::size_t count);

/// Exactly one of two blocks owns their pair, and each block owns about half of its pairs.
constexpr bool owns_pair(std::size_t block, std::size_t other) {
  return block != other && (block < other) == ((block + other) % 2 == 0);
}

/// Transposes row-major points into panels.
void pack_panels(const kernels::Word* rows, std::size_t count, std::size_t words, kernels::Word* panels);

/// Writes the kPanel keys of each of up to kBlock rows against one panel.
void find_all_keys(const kernels::Filter& filter, const Coded& rows, std::size_t count, const Coded& panel,
                   kernels::Key* keys);

/// Gives, for each int16 row and each panel, the row, the panel's first column and the negated dot products.
using DotVisitor =
    std::function<void(std::size_t row, std::size_t first_column, const kernels::Key* negated)>;
void for_each_dot(const kernels::Filter& filter, const kernels::Word* rows, std::size_t count,
                  const kernels::Word* panels, std::size_t columns, const DotVisitor& visit);

}  // namespace dimscope
