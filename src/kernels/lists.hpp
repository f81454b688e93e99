// Keeping the best candidates of each query.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/simd.hpp"

namespace dimscope::kernels::DIMSCOPE_TARGET {

/// The limit that goes with a k-th key. It need not be rigorous: verification checks that it was wide enough.
DIMSCOPE_INLINE Key limit_after(const Lists& lists, std::size_t list, Key key) {
  if (key == kNoLimit) return key;
  const float value = lists.is_integer ? static_cast<float>(key) : as<float>(key);
  const float reach =
      ((lists.is_squared ? __builtin_sqrtf(value) : value) + lists.margin[list]) * lists.growth;
  const float limit = lists.is_squared ? reach * reach : reach;
  return 1 + (lists.is_integer ? static_cast<Key>(smaller(limit, 0x1.fffffep30F)) : as<Key>(limit));
}

DIMSCOPE_INLINE std::size_t count_below(const Key* keys, std::size_t count, Key limit) {
  std::uint32_t below = 0;
  for (std::size_t i = 0; i < count; ++i) below += keys[i] < limit ? 1 : 0;
  return below;
}

struct Bracket {
  Key low;
  Key high;
};

/// Bisects until fewer than `wanted` keys are below `low`, and from `wanted` to `enough` below `high`. Ties
/// can leave more than `enough`.
inline Bracket bracket_rank(const Key* keys, std::size_t count, std::size_t wanted, std::size_t enough) {
  Bracket bracket{kNoLimit, 0};
  for (std::size_t i = 0; i < count; ++i) {
    bracket.low = smaller(bracket.low, keys[i]);
    bracket.high = larger(bracket.high, keys[i] + 1);
  }
  while (bracket.high - bracket.low > 1) {
    const Key middle = bracket.low + (bracket.high - bracket.low) / 2;
    const std::size_t below = count_below(keys, count, middle);
    (below < wanted ? bracket.low : bracket.high) = middle;
    if (below >= wanted && below <= enough) break;
  }
  return bracket;
}

inline void thin(const Lists& lists, std::size_t list) {
  Key* keys = lists.entries + list * 2 * lists.capacity;
  Id* ids = keys + lists.capacity;
  const auto count = static_cast<std::size_t>(lists.count[list]);
  if (count <= lists.k) return;
  const Key kth = bracket_rank(keys, count, lists.k, lists.k + lists.k / 32).high;
  Key limit = smaller(lists.limit[list], limit_after(lists, list, kth));
  // With too many near ties the list gives up its margin, and the query is searched again.
  const std::size_t most = lists.capacity - (lists.capacity - lists.k) / 4;
  if (count_below(keys, count, limit) > most) limit = bracket_rank(keys, count, most, 0).low;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    keys[kept] = key;
    ids[kept] = ids[i];
    kept += key < limit ? 1 : 0;
  }
  lists.count[list] = static_cast<Id>(kept);
  lists.limit[list] = limit;
}

/// Inserts into a sorted list held in registers, without a branch: each entry keeps its place, takes its
/// predecessor's, or takes the new one. `for_each_candidate` supplies the keys and ids.
template <std::size_t kCapacity, class ForEach>
DIMSCOPE_INLINE void insert_sorted(Key* entries, const ForEach& for_each_candidate) {
  constexpr std::size_t kVectors = kCapacity / kLanes;
  Ints keys[kVectors];
  Ints ids[kVectors];
  DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
    keys[v] = load<Ints>(entries + v * kLanes);
    ids[v] = load<Ints>(entries + kCapacity + v * kLanes);
  }
  for_each_candidate([&](Key key, Id id) __attribute__((always_inline)) {
    const Ints new_key = splat(key);
    DIMSCOPE_UNROLL for (std::size_t step = 1; step <= kVectors; ++step) {
      const std::size_t v = kVectors - step;
      const Ints shifted_keys = shift_in(v > 0 ? keys[v - 1] : splat(kRejectAll), keys[v]);
      const Ints shifted_ids = shift_in(v > 0 ? ids[v - 1] : Ints{}, ids[v]);
      const Ints moved_ids = new_key < shifted_keys ? shifted_ids : splat(id);
      ids[v] = new_key < keys[v] ? moved_ids : ids[v];
      keys[v] = smaller(keys[v], larger(shifted_keys, new_key));
    }
  });
  DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
    store(entries + v * kLanes, keys[v]);
    store(entries + kCapacity + v * kLanes, ids[v]);
  }
}

/// Offers to one list the candidates that `for_each_key` names, each with its key.
template <class ForEach>
DIMSCOPE_INLINE void offer_each(const Lists& lists, const Offer& offer, std::size_t own,
                                const ForEach& for_each_key) {
  const std::size_t list = offer.first_list + own;
  Key* keys = lists.entries + list * 2 * lists.capacity;
  const Id origin = offer.list_origin[own];
  const auto for_each_candidate = [&](const auto& take) __attribute__((always_inline)) {
    for_each_key([&](std::size_t candidate, Key key) __attribute__((always_inline)) {
      if (__builtin_abs(offer.candidate_origin[candidate] - origin) > offer.window)
        take(key, offer.candidate_id[candidate]);
    });
  };
  switch (lists.capacity) {
    case 16:
      insert_sorted<16>(keys, for_each_candidate);
      break;
    case 32:
      insert_sorted<32>(keys, for_each_candidate);
      break;
    case 48:
      insert_sorted<48>(keys, for_each_candidate);
      break;
    case kSortedCapacity:
      insert_sorted<kSortedCapacity>(keys, for_each_candidate);
      break;
    default:
      return for_each_candidate([&](Key key, Id id) __attribute__((always_inline)) {
        const auto slot = static_cast<std::size_t>(lists.count[list]++);
        keys[slot] = key;
        keys[lists.capacity + slot] = id;
        if (slot + 1 == lists.capacity) thin(lists, list);
      });
  }
  const Key limit = smaller(keys[lists.capacity - 1], limit_after(lists, list, keys[lists.k - 1]));
  lists.limit[list] = smaller(lists.limit[list], limit);
}

/// Offers to one list those of a panel's keys that `mask` selects.
template <class KeyOf, class CandidateOf>
DIMSCOPE_INLINE void offer_to_list(const Lists& lists, const Offer& offer, std::size_t own,
                                   std::uint32_t mask, const KeyOf& key_of, const CandidateOf& candidate_of) {
  offer_each(
      lists, offer, own, [&](const auto& take) __attribute__((always_inline)) {
        do {
          const auto bit = static_cast<std::size_t>(__builtin_ctz(mask));
          take(candidate_of(bit), key_of(bit));
          mask &= mask - 1;
        } while (mask != 0);
      });
}

DIMSCOPE_INLINE std::uint32_t first_bits(std::size_t count) {
  return count >= 32 ? UINT32_MAX : (std::uint32_t{1} << count) - 1;
}

template <class LimitAt>
DIMSCOPE_INLINE std::uint32_t panel_mask(const Key* keys, const LimitAt& limit_at) {
  std::uint32_t mask = 0;
  DIMSCOPE_UNROLL for (std::size_t at = 0; at < kPanel; at += kLanes) {
    mask |= less_mask(load<Ints>(keys + at), limit_at(at)) << at;
  }
  return mask;
}

/// Offers a panel's points, starting at `first_candidate`, to one list.
DIMSCOPE_INLINE void offer_panel(const Lists& lists, const Offer& offer, std::size_t own, const Key* keys,
                                 std::size_t first_candidate, std::size_t columns) {
  const Ints limit = splat(lists.limit[offer.first_list + own]);
  const std::uint32_t mask = panel_mask(keys, [&](std::size_t) { return limit; }) & first_bits(columns);
  if (mask == 0) return;
  offer_to_list(
      lists, offer, own, mask, [&](std::size_t bit) { return keys[bit]; },
      [&](std::size_t bit) { return first_candidate + bit; });
}

inline void offer_to_rows(const Lists& shared_lists, const Hits& hits, const Offer& shared_offer) {
  const Lists lists = shared_lists;
  const Offer offer = shared_offer;
  for (std::size_t hit = 0; hit < hits.count; ++hit) {
    offer_panel(lists, offer, hits.rows[hit], hits.keys + hit * kPanel, 0, offer.columns);
  }
}

/// For each column, a mask of which of up to 32 rows are below its limit. Returns the columns that have any.
DIMSCOPE_INLINE std::uint32_t column_masks(const Key* keys, std::size_t rows, const Key* limits, Key* masks) {
  Ints passed[kPanel / kLanes] = {};
  for (std::size_t row = 0; row < rows; ++row) {
    const Ints bit = splat(static_cast<Key>(std::uint32_t{1} << row));
    DIMSCOPE_UNROLL for (std::size_t at = 0; at < kPanel; at += kLanes) {
      Ints& bits = passed[at / kLanes];
      bits = load<Ints>(keys + row * kPanel + at) < load<Ints>(limits + at) ? bits | bit : bits;
    }
  }
  std::uint32_t columns = 0;
  DIMSCOPE_UNROLL for (std::size_t at = 0; at < kPanel; at += kLanes) {
    store(masks + at, passed[at / kLanes]);
    columns |= less_mask(passed[at / kLanes] != 0, Ints{}) << at;
  }
  return columns;
}

/// Takes the hits 32 at a time and transposes their masks, so that each list gets its share in one go.
inline void offer_to_columns(const Lists& shared_lists, const Hits& hits, const Offer& shared_offer) {
  const Lists lists = shared_lists;
  const Offer offer = shared_offer;
  const Key* limits = lists.limit + offer.first_list;
  for (std::size_t first = 0; first < hits.count; first += 32) {
    const Key* keys = hits.keys + first * kPanel;
    Key masks[kPanel];
    std::uint32_t columns = column_masks(keys, smaller<std::size_t>(32, hits.count - first), limits, masks);
    for (columns &= first_bits(offer.columns); columns != 0; columns &= columns - 1) {
      const auto column = static_cast<std::size_t>(__builtin_ctz(columns));
      offer_to_list(
          lists, offer, column, static_cast<std::uint32_t>(masks[column]),
          [&](std::size_t hit) { return keys[hit * kPanel + column]; },
          [&](std::size_t hit) { return static_cast<std::size_t>(hits.rows[first + hit]); });
    }
  }
}

}  // namespace dimscope::kernels::DIMSCOPE_TARGET
