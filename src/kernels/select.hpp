// Filling lists when the keys of all their candidates are at hand.
#pragma once

#include "kernels/lists.hpp"

namespace dimscope::kernels::DIMSCOPE_TARGET {

/// Lowers the lists' limits to about what they will be. It bisects for the whole panel at once, until each
/// list has `rank` or a few more keys up to its upper end. Of a small group of keys only the least is
/// counted, which misses few.
inline void foresee_limits(const Lists& lists, const Key* keys, std::size_t count, const Offer& offer,
                           std::size_t rank) {
  constexpr std::size_t kVectors = kPanel / kLanes;
  constexpr std::size_t kMostRounds = 16;
  constexpr std::size_t kMostGroups = 256;
  constexpr Key kFewMore = 4;
  const std::size_t groups = smaller(count, smaller(3 * rank, kMostGroups));
  if (rank >= groups) return;
  Ints least[kMostGroups][kVectors];
  for (std::size_t first = 0; first < count; first += groups) {
    for (std::size_t group = 0; group < smaller(groups, count - first); ++group) {
      DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        const auto key = load<Ints>(keys + (first + group) * kPanel + v * kLanes);
        least[group][v] = first == 0 ? key : smaller(least[group][v], key);
      }
    }
  }
  const auto for_each_key = [&](const auto& take) __attribute__((always_inline)) {
    for (std::size_t group = 0; group < groups; ++group) {
      DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) take(v, least[group][v]);
    }
  };
  Ints low[kVectors] = {};
  Ints high[kVectors] = {};
  for_each_key([&](std::size_t v, Ints key) { high[v] = larger(high[v], key); });
  std::uint32_t unsettled = UINT32_MAX;
  for (std::size_t round = 0; round < kMostRounds && unsettled != 0; ++round) {
    Ints middle[kVectors];
    Ints above[kVectors] = {};
    DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) middle[v] = low[v] + ((high[v] - low[v]) >> 1);
    for_each_key([&](std::size_t v, Ints key) { above[v] -= (middle[v] - key) >> 31; });
    DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
      const Ints spare = static_cast<Key>(groups - rank) - above[v];
      low[v] = spare < 0 ? middle[v] : low[v];
      high[v] = spare < 0 ? high[v] : middle[v];
      unsettled &= ~(less_mask(spare < 0 ? splat(kFewMore) : spare, splat(kFewMore)) << (v * kLanes));
    }
  }
  for (std::size_t column = 0; column < offer.columns; ++column) {
    const std::size_t list = offer.first_list + column;
    const Key limit = limit_after(lists, list, high[column / kLanes][column % kLanes]);
    lists.limit[list] = smaller(lists.limit[list], limit);
  }
}

/// Appends the places of the set bits. It writes eight at a time, needed or not, which spares most branches.
DIMSCOPE_INLINE Id* append_bits(std::uint32_t mask, std::size_t first, Id* out) {
  Id* const end = out + __builtin_popcount(mask);
  std::uint64_t bits = mask | std::uint64_t{0xff} << 32;
  do {
    DIMSCOPE_UNROLL for (std::size_t i = 0; i < 8; ++i, bits &= bits - 1) {
      *out++ = static_cast<Id>(first) + __builtin_ctzll(bits);
    }
  } while (out < end);
  return end;
}

inline void select(const Lists& shared_lists, const Key* keys, std::size_t count, const Offer& shared_offer) {
  const Lists lists = shared_lists;
  const Offer offer = shared_offer;
  // The candidates within the window may be the nearest of all.
  const std::size_t rank = lists.k + static_cast<std::size_t>(larger<std::int64_t>(0, 2 * offer.window + 1));
  foresee_limits(lists, keys, count, offer, rank);
  Key masks[kMostSelected / 32][kPanel];
  for (std::size_t first = 0; first < count; first += 32) {
    column_masks(keys + first * kPanel, smaller<std::size_t>(32, count - first),
                 lists.limit + offer.first_list, masks[first / 32]);
  }
  Id passed[kMostSelected + 8];
  for (std::size_t column = 0; column < offer.columns; ++column) {
    Id* end = passed;
    for (std::size_t first = 0; first < count; first += 32)
      end = append_bits(static_cast<std::uint32_t>(masks[first / 32][column]), first, end);
    offer_each(
        lists, offer, column, [&](const auto& take) __attribute__((always_inline)) {
          for (const Id* row = passed; row < end; ++row) take(*row, keys[*row * kPanel + column]);
        });
  }
}

}  // namespace dimscope::kernels::DIMSCOPE_TARGET
