// Points are centred, scaled, pulled into a box if they are far out, and rounded.
#include <cuda_fp16.h>

#include "search/cuda/bound.cuh"
#include "search/cuda/coordinates.cuh"

namespace dimscope::cuda {
namespace {

// A typical point's largest coordinate becomes this, which leaves float16 room both above and below.
constexpr double kTypicalCode = 32;

/// The frame is fitted to one point for each lane of a warp.
__device__ Point sampled(const Stored& points, int index) { return {points, index % points.count}; }

/// The value that has `rank` smaller ones among the lanes.
__device__ double ranked(double value, int rank) {
  int below = 0;
  for (int lane = 0; lane < kWarp; ++lane) {
    const double other = Warp::from_lane(value, lane);
    below += other < value || (other == value && lane < Warp::lane());
  }
  return Warp::from_lane(value, __ffs(__ballot_sync(kAllLanes, below == rank)) - 1);
}

/// Medians, so that far outliers do not move the centre.
__global__ void centre_kernel(const __grid_constant__ Stored points, double* frame) {
  const int column = Warp::item();
  if (column >= points.columns) return;
  const double median = ranked(sampled(points, Warp::lane())[column], kWarp / 2);
  if (Warp::lane() == 0) frame[column] = median;
}

__global__ void __launch_bounds__(kWarp* kWarp)
    scale_kernel(const __grid_constant__ Stored points, double* frame) {
  __shared__ double extents[kWarp];
  const int sample = threadIdx.x / kWarp;
  const Point point = sampled(points, sample);
  double extent = 0;
  for (int column = Warp::lane(); column < points.columns; column += kWarp)
    extent = LargerMagnitude()(extent, point[column] - frame[column]);
  extent = Warp::reduce(extent, LargerMagnitude());
  if (Warp::lane() == 0) extents[sample] = extent;
  __syncthreads();
  if (sample > 0) return;
  double typical = ranked(extents[Warp::lane()], kWarp * 3 / 4);
  if (typical == 0) typical = ranked(extents[Warp::lane()], kWarp - 1);
  if (Warp::lane() == 0) frame[points.columns] = typical == 0 ? 1 : kTypicalCode / fmax(typical, 1e-300);
}

__device__ double round_into(double value, __half& code) {
  const __half rounded = __double2half(fmin(fmax(value, -65504.0), 65504.0));
  code = rounded;
  return __half2float(rounded);
}

__device__ double round_into(double value, float& code) {
  // Squares of such floats sum without overflow over any number of columns allowed.
  return code = static_cast<float>(fmin(fmax(value, -1e15), 1e15));
}

template <class Code>
__global__ void encode_kernel(const __grid_constant__ Stored points, Coding coding, Codes codes) {
  const int slot = Warp::item();
  const bool is_padding = slot >= points.count;
  const Point point(points, is_padding ? 0 : slot);
  const int width = coding.slices * (kSliceBytes / sizeof(Code));
  Code* code = reinterpret_cast<Code*>(codes.bytes) + static_cast<std::size_t>(slot) * width;
  const double scale = coding.frame[points.columns];
  const Terms terms{coding.norm};
  double total = 0;
  for (int column = Warp::lane(); column < width; column += kWarp) {
    const bool is_zero = is_padding || column >= points.columns;
    const double value = is_zero ? 0 : (point[column] - coding.frame[column]) * scale;
    total = terms(total, terms.of(round_into(value, code[column])));
  }
  total = Warp::reduce(total, terms);
  if (Warp::lane() > 0) return;
  const double bias = coding.format == Format::float16 ? total * (1 - product_error(coding)) : 0;
  codes.bias[slot] = is_padding ? INFINITY : __double2float_rd(bias);
  codes.length[slot] = __double2float_ru(coding.norm == Norm::euclidean ? sqrt(total) : total);
}

}  // namespace

void fit_frame(const Stored& points, const Coding& coding) {
  launch(centre_kernel, points.columns, kWarp, points, coding.frame);
  scale_kernel<<<1, kWarp * kWarp, 0, cudaStreamPerThread>>>(points, coding.frame);
  check(cudaGetLastError());
}

void encode(const Stored& points, const Coding& coding, const Codes& codes) {
  launch(coding.format == Format::float16 ? encode_kernel<__half> : encode_kernel<float>,
         static_cast<std::size_t>(codes.tiles) * kTile, kWarp, points, coding, codes);
}

}  // namespace dimscope::cuda
