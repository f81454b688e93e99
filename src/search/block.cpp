#include "search/block.hpp"

#include <numeric>

namespace dimscope {

using kernels::Key;
using kernels::kPanel;
using kernels::Word;

constexpr std::array<Key, kBlock> kZeroKeys{};

const Id* every_row(std::size_t from_panel) {
  static constexpr auto kRows = [] {
    std::array<std::array<Id, kBlock>, kBlock / kPanel> rows{};
    for (std::size_t panel = 0; panel < rows.size(); ++panel) {
      for (std::size_t i = 0; i < kBlock; ++i) rows[panel][i] = static_cast<Id>(i ^ (panel * kPanel));
    }
    return rows;
  }();
  return kRows[from_panel].data();
}

std::size_t scattered(std::size_t index, std::size_t count) {
  auto step = static_cast<std::size_t>(0.618 * static_cast<double>(count));
  while (std::gcd(step, count) != 1) ++step;
  return index * step % count;
}

void pack_panels(const Word* rows, std::size_t count, std::size_t words, Word* panels) {
  for (std::size_t first = 0; first < count; first += kPanel) {
    kernels::active().pack_panel(rows + first * words, std::min(kPanel, count - first), words,
                                 panels + first * words);
  }
}

void find_all_keys(const kernels::Filter& filter, const Coded& rows, std::size_t count, const Coded& panel,
                   Key* keys) {
  std::array<Key, kPanel> no_limit{};
  no_limit.fill(kernels::kNoLimit);
  std::array<Id, kBlock + 1> hit_rows;
  kernels::Hits hits{hit_rows.data(), keys, 0};
  kernels::active().scan_tile(
      filter,
      {rows.words, rows.bias, kZeroKeys.data(), every_row(), count, panel.words, panel.bias, no_limit.data()},
      hits);
}

void for_each_dot(const kernels::Filter& filter, const Word* rows, std::size_t count, const Word* panels,
                  std::size_t columns, const DotVisitor& visit) {
  HitBuffer buffer;
  for (std::size_t first = 0; first < columns; first += kPanel) {
    find_all_keys(filter, {rows, kZeroKeys.data()}, count, {panels + first * filter.words, kZeroKeys.data()},
                  buffer.keys.data());
    for (std::size_t row = 0; row < count; ++row) visit(row, first, &buffer.keys[row * kPanel]);
  }
}

}  // namespace dimscope
