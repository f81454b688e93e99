#pragma once

#include <cstddef>

#include "search/cuda/check.hpp"

namespace dimscope::cuda {

inline constexpr int kThreads = 128;
inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

/// Runs `kernel` with `lanes` threads for each of `items`.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), std::size_t items, int lanes, const Arguments&... arguments) {
  const auto blocks = static_cast<unsigned>((items * lanes + kThreads - 1) / kThreads);
  kernel<<<blocks, kThreads, 0, cudaStreamPerThread>>>(arguments...);
  check(cudaGetLastError());
}

/// The `kLanes` threads of a warp that share an item.
template <int kLanes>
struct Team {
  __device__ static int item() { return blockIdx.x * (kThreads / kLanes) + threadIdx.x / kLanes; }
  __device__ static int lane() { return threadIdx.x % kLanes; }
  __device__ static unsigned mask() {
    return kAllLanes >> (kWarp - kLanes) << (threadIdx.x % kWarp - lane());
  }

  template <class T>
  __device__ static T from_lane(T value, int lane) {
    return __shfl_sync(mask(), value, lane, kLanes);
  }

  /// Combines lanes half the team apart, then a quarter, and so on. Every lane gets the result.
  template <class T, class Combine>
  __device__ static T reduce(T value, Combine combine) {
    for (int step = kLanes / 2; step > 0; step /= 2)
      value = combine(value, __shfl_xor_sync(mask(), value, step));
    return value;
  }
};

using Warp = Team<kWarp>;

}  // namespace dimscope::cuda
