// Passes over every stored value, with the results of those in kernels/rows.hpp.
#include "search/cuda/coordinates.cuh"

namespace dimscope::cuda {
namespace {

__device__ std::uint64_t hash_term(double value, int position) {
  // Adding zero turns -0 into +0.
  std::uint64_t bits = __double_as_longlong(value + 0.0) + (position + 1ULL) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 32)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 29)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 32);
}

__global__ void direction_kernel(const __grid_constant__ Stored points) {
  if (Octet::item() >= points.count) return;
  const Point point(points, Octet::item());
  double largest = 0;
  for (int column = Octet::lane(); column < points.columns; column += kPartialSums)
    largest = LargerMagnitude()(largest, point.unnormalized(column));
  largest = Octet::reduce(largest, LargerMagnitude());

  const auto square = [&](int column) {
    const double value = point.unnormalized(column) / largest;
    return value * value;
  };
  const int grouped = points.columns - points.columns % kPartialSums;
  double partial = 0;
  for (int column = Octet::lane(); column < grouped; column += kPartialSums) partial += square(column);
  double sum = 0;
  for (int lane = 0; lane < kPartialSums; ++lane) sum += Octet::from_lane(partial, lane);
  for (int column = grouped; column < points.columns; ++column) sum += square(column);
  if (Octet::lane() == 0) points.directions[Octet::item()] = {largest, 1 / sqrt(sum)};
}

__global__ void summary_kernel(const __grid_constant__ Stored points, RowSummary* summaries) {
  const int slot = Warp::item();
  if (slot >= points.count) return;
  const Point point(points, slot);
  std::uint64_t hash = 0;
  double magnitude = 0;
  for (int column = Warp::lane(); column < points.columns; column += kWarp) {
    const double value = point[column];
    hash += hash_term(value, column);
    magnitude = LargerMagnitude()(magnitude, value);
  }
  hash = Warp::reduce(hash, Sum());
  magnitude = Warp::reduce(magnitude, LargerMagnitude());
  const double stored = points.directions ? points.directions[slot].largest : 0;
  if (Warp::lane() == 0) summaries[slot] = {hash, magnitude, LargerMagnitude()(magnitude, stored)};
}

/// `runs` has a row for each run; the last holds only `last_size` values.
__global__ void run_kernel(const __grid_constant__ Stored runs, int last_size, std::uint64_t* hashes) {
  const int run = Warp::item();
  if (run >= runs.count) return;
  const Point values(runs, run);
  const int size = run + 1 < runs.count ? runs.columns : last_size;
  std::uint64_t hash = 0;
  for (int i = Warp::lane(); i < size; i += kWarp) hash += hash_term(values[i], i);
  hash = Warp::reduce(hash, Sum());
  if (Warp::lane() == 0) hashes[run] = hash;
}

}  // namespace

void find_directions(const Stored& points) { launch(direction_kernel, points.count, kPartialSums, points); }

void summarize_rows(const Stored& points, RowSummary* summaries) {
  launch(summary_kernel, points.count, kWarp, points, summaries);
}

void hash_runs(const Points& points, int run, std::uint64_t* hashes) {
  const std::size_t last = points.rows() * points.columns() - 1;
  const Stored runs{points.row(0), points.type(), run, static_cast<int>(last / run + 1)};
  launch(run_kernel, runs.count, kWarp, runs, static_cast<int>(last % run + 1), hashes);
}

}  // namespace dimscope::cuda
