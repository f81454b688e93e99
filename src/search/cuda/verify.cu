// The second stage: final distances to a query's candidates, their order, and the proof that none is missing.
#include "search/cuda/bound.cuh"
#include "search/cuda/coordinates.cuh"

namespace dimscope::cuda {
namespace {

constexpr int kMostSharedColumns = 2048;

/// A query whose coordinates the block has worked out once.
struct SharedPoint {
  const double* coordinates;

  template <int kCount>
  __device__ void read(int first, int step, int end, double (&out)[kCount]) const {
#pragma unroll
    for (int i = 0; i < kCount; ++i) out[i] = first + i * step < end ? coordinates[first + i * step] : 0;
  }
  __device__ double operator[](int column) const { return coordinates[column]; }
};

/// In the order that kernels/exact.hpp lays down.
template <Norm kNorm, class Query>
__device__ double sum_terms(const Query& query, const Point& reference, int columns, double factor) {
  constexpr int kAtOnce = 8;
  const Terms terms{kNorm};
  const int grouped = columns - columns % kPartialSums;
  double partial = 0;
  for (int first = Octet::lane(); first < grouped; first += kAtOnce * kPartialSums) {
    double own[kAtOnce];
    double other[kAtOnce];
    reference.read(first, kPartialSums, grouped, other);
    query.read(first, kPartialSums, grouped, own);
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) partial = terms(partial, terms.of((own[i] - other[i]) * factor));
  }
  double total = Octet::reduce(partial, terms);
  for (int column = grouped; column < columns; ++column)
    total = terms(total, terms.of((query[column] - reference[column]) * factor));
  return total;
}

template <Norm kNorm, class Query>
__device__ double distance(const Query& query, const Point& reference, int columns) {
  reference.prefetch();
  // Sums again, scaled by a power of two, where the squares overflowed or may have underflowed.
  for (double factor = 1;;) {
    const double sum = sum_terms<kNorm>(query, reference, columns, factor);
    if (kNorm != Norm::euclidean) return sum;
    if (factor != 1) return sqrt(sum) / factor;
    if (sum > 0x1p-900 && sum < 0x1p900) return sqrt(sum);
    factor = sum > 1 ? 0x1p-600 : 0x1p600;
  }
}

__device__ bool precedes(const Found& a, const Found& b) {
  const long long left = magnitude_bits(a.distance);
  const long long right = magnitude_bits(b.distance);
  return left < right || (left == right && a.id < b.id);
}

/// A block of threads takes one query.
template <Norm kNorm>
__global__ void __launch_bounds__(kThreads, 8) verify_kernel(const __grid_constant__ Job job, Batch batch) {
  const int query = batch.first + blockIdx.x;
  const int offset = batch.offsets[query];
  const int size = job.lists.sizes[query];
  Found* results = batch.results + offset;
  if (size > job.lists.capacity) {
    if (threadIdx.x == 0) results[0] = {0, kUnproven};
    return;
  }

  const Candidate* list = job.lists.candidates + static_cast<std::size_t>(query) * job.lists.capacity;
  Found* measured = batch.measured + offset;
  const int columns = job.coding.columns;
  const auto measure = [&](const auto& own) {
    for (int i = threadIdx.x / kPartialSums; i < size; i += kThreads / kPartialSums) {
      const int slot = list[i].slot;
      const double length = distance<kNorm>(own, Point(job.references, slot), columns);
      if (Octet::lane() == 0) measured[i] = {length, job.ids[slot]};
    }
  };
  const Point own(job.queries, query);
  if (columns <= kMostSharedColumns) {
    __shared__ double coordinates[kMostSharedColumns];
    for (int column = threadIdx.x; column < columns; column += kThreads) coordinates[column] = own[column];
    __syncthreads();
    measure(SharedPoint{coordinates});
  } else {
    measure(own);
  }
  __syncthreads();

  // Lists are short, so counting those before each entry is the quickest sort.
  Found* sorted = batch.sorted + offset;
  for (int i = threadIdx.x; i < size; i += kThreads) {
    const Found entry = measured[i];
    int rank = 0;
    for (int other = 0; other < size; ++other) rank += precedes(measured[other], entry);
    sorted[rank] = entry;
  }
  __syncthreads();

  const double radius = fmin(job.reach[query], size < job.k ? INFINITY : sorted[job.k - 1].distance);
  const bool is_proven = Bound(job, query).limit_for(radius) <= job.lists.limits[query];
  int count = 0;
  for (int first = 0; first < size; first += kThreads) {
    const int i = first + threadIdx.x;
    count += __syncthreads_count(i < size && sorted[i].distance <= radius);
  }
  for (int i = threadIdx.x; i <= count; i += kThreads)
    results[i] = i > 0 ? sorted[i - 1] : Found{0, is_proven ? count : kUnproven};
}

/// Neighbouring octets take the same reference, so it is read from memory once.
template <Norm kNorm>
__global__ void measure_kernel(const __grid_constant__ Job job, int first, int count, double* distances) {
  const int slot = Octet::item() / count;
  const int index = Octet::item() % count;
  if (slot >= job.references.count) return;
  const int query = first + index;
  const double length =
      distance<kNorm>(Point(job.queries, query), Point(job.references, slot), job.coding.columns);
  const bool is_excluded = abs(job.query_codes.rows[query] - job.reference_codes.rows[slot]) <= job.window;
  if (Octet::lane() == 0) distances[index * job.references.count + slot] = is_excluded ? INFINITY : length;
}

template <class Kernel>
Kernel for_norm(Norm norm, Kernel euclidean, Kernel manhattan, Kernel chebyshev) {
  if (norm == Norm::euclidean) return euclidean;
  return norm == Norm::manhattan ? manhattan : chebyshev;
}

}  // namespace

void verify(const Job& job, const Batch& batch) {
  const auto kernel = for_norm(job.coding.norm, verify_kernel<Norm::euclidean>,
                               verify_kernel<Norm::manhattan>, verify_kernel<Norm::chebyshev>);
  launch(kernel, batch.count, kThreads, job, batch);
}

void measure_all(const Job& job, int first, int count, double* distances) {
  const auto kernel = for_norm(job.coding.norm, measure_kernel<Norm::euclidean>,
                               measure_kernel<Norm::manhattan>, measure_kernel<Norm::chebyshev>);
  launch(kernel, count * job.references.count, kPartialSums, job, first, count, distances);
}

}  // namespace dimscope::cuda
