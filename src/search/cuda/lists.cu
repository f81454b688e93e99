// Selection: each query's list of candidates, and the limit that keeps it short.
#include "search/cuda/bound.cuh"
#include "search/cuda/launch.cuh"

namespace dimscope::cuda {
namespace {

__global__ void open_kernel(const __grid_constant__ Job job) {
  const int query = Team<1>::item();
  job.lists.sizes[query] = 0;
  job.lists.limits[query] =
      query < job.queries.count ? Bound(job, query).limit_for(job.reach[query]) : -INFINITY;
}

/// The k-th smallest key, rounded up a little, found a bit at a time. Keys are never negative, so they
/// order as integers.
__device__ float kth_key(const Candidate* list, int size, int k) {
  constexpr int kHeld = 6;
  constexpr unsigned kIgnored = 0xff;
  const auto bits_at = [&](int i) { return i < size ? __float_as_uint(list[i].key) : UINT32_MAX; };
  unsigned held[kHeld];
#pragma unroll
  for (int i = 0; i < kHeld; ++i) held[i] = bits_at(i * kWarp + Warp::lane());
  unsigned kth = 0;
  for (unsigned bit = 1U << 30; bit > kIgnored; bit /= 2) {
    int below = 0;
#pragma unroll
    for (const unsigned bits : held) below += bits < (kth | bit);
    for (int i = kHeld * kWarp + Warp::lane(); i < size; i += kWarp) below += bits_at(i) < (kth | bit);
    if (__reduce_add_sync(kAllLanes, below) < k) kth |= bit;
  }
  return __uint_as_float(kth | kIgnored);
}

__global__ void tighten_kernel(const __grid_constant__ Job job) {
  const int query = Warp::item();
  if (query >= job.queries.count) return;
  const Lists& lists = job.lists;
  const int size = lists.sizes[query];
  if (size > lists.capacity) {
    lists.limits[query] = -INFINITY;
    return;
  }
  if (size < job.k) return;
  Candidate* list = lists.candidates + static_cast<std::size_t>(query) * lists.capacity;
  const float limit = fminf(lists.limits[query], Bound(job, query).limit_beyond(kth_key(list, size, job.k)));
  int kept = 0;
  for (int first = 0; first < size; first += kWarp) {
    const int i = first + Warp::lane();
    const Candidate candidate = i < size ? list[i] : Candidate{INFINITY, 0};
    const unsigned keepers = __ballot_sync(kAllLanes, candidate.key <= limit);
    __syncwarp();
    if (candidate.key <= limit) list[kept + __popc(keepers & ((1U << Warp::lane()) - 1))] = candidate;
    kept += __popc(keepers);
  }
  if (Warp::lane() > 0) return;
  lists.sizes[query] = kept;
  lists.limits[query] = limit;
}

}  // namespace

void open_lists(const Job& job) {
  launch(open_kernel, static_cast<std::size_t>(job.query_codes.tiles) * kTile, 1, job);
}

void tighten_lists(const Job& job) { launch(tighten_kernel, job.queries.count, kWarp, job); }

}  // namespace dimscope::cuda
