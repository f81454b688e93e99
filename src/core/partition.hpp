#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace dimscope {

/// std::nth_element without the mispredicted branches, which make up most of its time. `values` hold no NaN.
/// `before_pass` is told how many of them each pass will read.
template <class T, class BeforePass>
void partition_at(std::span<T> values, std::size_t rank, const BeforePass& before_pass) {
  const auto move_to_front = [&values](const auto& belongs) {
    T* split = values.data();
    for (T& place : values) {
      const T value = place;
      place = *split;
      *split = value;
      split += belongs(value) ? 1 : 0;
    }
    return static_cast<std::size_t>(split - values.data());
  };
  for (int round = 0; values.size() > 1 && round < 64; ++round) {
    const std::size_t size = values.size();
    before_pass(size);
    const T a = values[size / 4];
    const T b = values[size / 2];
    const T c = values[size - 1 - size / 8];
    const T pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    std::size_t below = move_to_front([pivot](T value) { return value < pivot; });
    if (below == 0) {
      below = move_to_front([pivot](T value) { return value <= pivot; });
      if (rank < below) return;
    }
    values = rank < below ? values.first(below) : values.subspan(below);
    rank -= rank < below ? 0 : below;
  }
  std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rank), values.end());
}

template <class T>
void partition_at(std::span<T> values, std::size_t rank) {
  partition_at(values, rank, [](std::size_t) {});
}

}  // namespace dimscope
