// Lower bounds from bounding boxes, and the descent of a tree of them.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/lists.hpp"
#include "kernels/simd.hpp"
#include "kernels/tiles.hpp"

namespace dimscope::kernels::DIMSCOPE_TARGET {

template <class Tag>
DIMSCOPE_INLINE Ints box_lanes(const Filter& filter, const float* low, const float* high,
                               const float* boxes) {
  Floats sum{};
  for (std::size_t column = 0; column < filter.words; ++column, boxes += 2 * kFanout) {
    const auto lows = load<Floats>(boxes);
    const auto highs = load<Floats>(boxes + kFanout);
    Floats gap = larger(lows - high[column], low[column] - highs);
    if constexpr (Tag::kPeriodic) {
      gap = smaller(gap, filter.period[column] - larger(highs - low[column], high[column] - lows));
    }
    sum = FloatKeys<Tag>::add_gap(sum, larger(gap, Floats{}));
  }
  return as<Ints>(sum);
}

inline void box_keys(const Filter& filter, const float* low, const float* high, const float* boxes,
                     Key* keys) {
  with_norm(filter.norm, filter.period != nullptr, [&]<class Tag>(Tag) {
    for (std::size_t at = 0; at < kFanout; at += kLanes)
      store(keys + at, box_lanes<Tag>(filter, low, high, boxes + at));
  });
}

template <class Tag>
struct Descent {
  const Tree& tree;
  const float* const query;
  const Lists& lists;
  const Offer& offer;

  DIMSCOPE_INLINE void visit_panel(std::size_t index) const {
    Tile tile{};
    tile.rows = reinterpret_cast<const Word*>(query);
    tile.panel = tree.panels + index * kPanel * tree.filter.words;
    const Id only_row = 0;
    Key keys[kPanel];
    DIMSCOPE_UNROLL for (std::size_t at = 0; at < kPanel; at += 2 * kLanes) {
      Ints part[1][2];
      tile_keys<FloatKeys<Tag>>(tree.filter, tile, &only_row, at, part);
      store(keys + at, part[0][0]);
      store(keys + at + kLanes, part[0][1]);
    }
    offer_panel(lists, offer, 0, keys, index * kPanel, tree.points - index * kPanel);
  }

  /// Visits a group of boxes from the nearest on. The low bits of a key, rounded away, hold its box's number.
  void visit(std::size_t level, std::size_t group) const {
    constexpr Key kNumber = kFanout - 1;
    constexpr std::size_t kVectors = kFanout / kLanes;
    static constexpr Key kNumbers[kFanout] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const float* boxes = tree.boxes[level] + group * 2 * kFanout * tree.filter.words;
    const Ints real = splat(static_cast<Key>(tree.box_count[level] - group * kFanout));
    Ints keys[kVectors];
    DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
      const auto numbers = load<Ints>(kNumbers + v * kLanes);
      const Ints bound = box_lanes<Tag>(tree.filter, query, query, boxes + v * kLanes);
      keys[v] = numbers < real ? (bound & ~kNumber) | numbers : splat(kNoLimit);
    }
    while (true) {
      Ints least = keys[0];
      DIMSCOPE_UNROLL for (std::size_t v = 1; v < kVectors; ++v) least = smaller(least, keys[v]);
      const Key nearest = smallest_lane(least);
      if (nearest == kNoLimit || (nearest & ~kNumber) >= lists.limit[offer.first_list]) return;
      DIMSCOPE_UNROLL for (Ints& key : keys) key = key == nearest ? splat(kNoLimit) : key;
      const std::size_t child = group * kFanout + static_cast<std::size_t>(nearest & kNumber);
      if (level == 0) {
        visit_panel(child);
      } else {
        visit(level - 1, child);
      }
    }
  }
};

inline void descend(const Tree& tree, const float* query, const Lists& lists, const Offer& offer) {
  // Emptying the list here, in whole vectors, lets the first loads take those stores directly.
  lists.count[offer.first_list] = 0;
  for (std::size_t at = 0; lists.capacity <= kSortedCapacity && at < 2 * lists.capacity; at += kLanes) {
    store(lists.entries + offer.first_list * 2 * lists.capacity + at, splat(kNoLimit));
  }
  with_norm(tree.filter.norm, tree.filter.period != nullptr, [&]<class Tag>(Tag) {
    Descent<Tag>{tree, query, lists, offer}.visit(tree.levels - 1, 0);
  });
}

}  // namespace dimscope::kernels::DIMSCOPE_TARGET
