#include "search/block_scanner.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

namespace dimscope {

using kernels::kPanel;

const kernels::Hits& BlockScanner::scan(const Block& rows, const Block& columns, std::size_t first) {
  // Within a block, taking the nearest rows first lets the fewest into the lists.
  const bool is_own_block = rows.size == kBlock && rows.id[0] == columns.id[0];
  const Id* order = every_row(is_own_block ? first / kPanel : 0);
  const auto tile_of = [&](const Coded& row, const Coded& column, std::size_t words) {
    return kernels::Tile{row.words,           row.bias,
                         row_limit.data(),    order,
                         rows.size,           column.words + first * words,
                         column.bias + first, column_limit.data() + first};
  };
  const std::size_t words = codec_.encoder.words();
  kernels::Tile tile = tile_of(rows.full, columns.full, words);
  if (panels_without_prefix_ > 0) {
    --panels_without_prefix_;
  } else if (codec_.prefix) {
    kernels::Hits survivors = survivors_.hits();
    kernels_.scan_tile(codec_.prefix->filter(), tile_of(rows.prefix, columns.prefix, codec_.prefix_words()),
                       survivors);
    tile.chosen_rows = survivors.rows;
    tile.chosen_count = survivors.count;
    // Where the prefix costs more than it saves, it is tried only now and then.
    if ((rows.size - survivors.count) * words < rows.size * codec_.prefix_words() / 2)
      panels_without_prefix_ = 3;
  }
  kernels_.scan_tile(codec_.encoder.filter(), tile, hits_);
  return hits_;
}

SharedLists::SharedLists(const Goal& goal, const Codec& codec, bool roomy, const CodedPoints& queries,
                         std::size_t count, Executor& executor)
    : goal_(goal),
      codec_(codec),
      queries_(queries),
      count_(count),
      window_(goal.search.window()),
      lists_(count, goal.k, Shortlists::capacity_for(goal.k, roomy), codec.encoder),
      blocks_(parts_of(count, queries.block_size())) {
  executor.for_each("preparing the search", count, 4 * kBlock, [&](std::size_t list) {
    lists_.reset(list, queries.slack(list), goal.reach_of(queries.position(list)));
  });
}

void SharedLists::copy_limits(std::size_t block, BlockScanner::Limits& limits) {
  const std::size_t first = block * queries_.block_size();
  const std::size_t size = std::min(queries_.block_size(), count_ - first);
  std::fill(limits.data() + size, limits.data() + kBlock, kernels::kRejectAll);
  const std::lock_guard lock(blocks_[block].mutex);
  std::copy_n(lists_.lists().limit + first, size, limits.data());
}

void SharedLists::note_limits(std::size_t block, const BlockScanner::Limits& limits) {
  Key highest = kernels::kRejectAll;
  for (const Key limit : limits) highest = std::max(highest, limit);
  if (highest < highest_limit(block)) blocks_[block].highest.store(highest, std::memory_order_relaxed);
}

void SharedLists::compare(BlockScanner& scanner, const Block& rows, std::size_t row_block,
                          const Block& columns, std::size_t column_block) {
  const kernels::Kernels& kernel = kernels::active();
  const kernels::Lists& lists = lists_.lists();
  copy_limits(column_block, scanner.column_limit);
  if (row_block == kNoLists) {
    scanner.row_limit.fill(kernels::kRejectAll);
  } else {
    copy_limits(row_block, scanner.row_limit);
  }
  for (std::size_t first = 0; first < columns.size; first += kPanel) {
    const kernels::Hits& hits = scanner.scan(rows, columns, first);
    if (hits.count == 0) continue;
    const std::size_t width = std::min(kPanel, columns.size - first);
    {
      const std::size_t list = column_block * queries_.block_size() + first;
      const std::lock_guard lock(blocks_[column_block].mutex);
      kernel.offer_to_columns(lists, hits,
                              {list, columns.origin + first, rows.id, rows.origin, window_, width});
      std::copy_n(lists.limit + list, kPanel, &scanner.column_limit[first]);
    }
    if (row_block == kNoLists) continue;
    const std::size_t list = row_block * queries_.block_size();
    const std::lock_guard lock(blocks_[row_block].mutex);
    kernel.offer_to_rows(lists, hits,
                         {list, rows.origin, columns.id + first, columns.origin + first, window_, width});
    for (const Id row : std::span(hits.rows, hits.count)) scanner.row_limit[row] = lists.limit[list + row];
  }
  note_limits(column_block, scanner.column_limit);
  if (row_block != kNoLists) note_limits(row_block, scanner.row_limit);
}

std::vector<Query> SharedLists::verify(Executor& executor) {
  std::vector<Query> unproven;
  std::mutex mutex;
  std::vector<std::unique_ptr<Verifier>> verifiers(executor.threads());
  const std::size_t grain = std::min(kBlock, 8 * grain_for(goal_.k * (codec_.encoder.columns() + 64)));
  executor.for_chunks(
      "verifying neighbours", count_, grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        if (!verifiers[worker]) verifiers[worker] = std::make_unique<Verifier>(goal_);
        for (std::size_t list = begin; list < end; ++list) {
          Query query{queries_.position(list), goal_.reach_of(queries_.position(list))};
          const Key limit = lists_.take(list, verifiers[worker]->candidates());
          if (verifiers[worker]->deliver_if_proven(query, codec_.encoder, queries_.slack(list), limit))
            continue;
          const std::lock_guard lock(mutex);
          unproven.push_back(query);
        }
      });
  return unproven;
}

}  // namespace dimscope
