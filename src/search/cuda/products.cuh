// The ways to compare a slice of a tile of queries with a slice of a tile of references. All leave their
// sums where the tensor cores do, so that one kernel serves them.
#pragma once

#include "search/cuda/kernels.hpp"
#include "search/cuda/launch.cuh"

namespace dimscope::cuda {

inline constexpr int kPieces = kSliceBytes / sizeof(float4);

/// A slice of a tile in shared memory. Each row's pieces are permuted, in the pattern that Hopper's tensor
/// cores expect, so that the same piece of eight rows lies in different banks.
struct Slice {
  float4 pieces[kTile][kPieces];

  __device__ float4& at(int row, int piece) { return pieces[row][piece ^ (row % kPieces)]; }
  __device__ unsigned address(int row, int piece) { return __cvta_generic_to_shared(&at(row, piece)); }
};

/// One thread's share of the pairs of two tiles: 4 rows by 32 columns.
struct Sums {
  static constexpr int kHalves = 2;
  static constexpr int kPerHalf = 64;

  float values[kHalves][kPerHalf];

  __device__ static int first_row_of_warp(int half) { return half * 64 + threadIdx.x / kWarp * 16; }
  __device__ static int row(int half, int index) {
    return first_row_of_warp(half) + Warp::lane() / 4 + index / 2 % 2 * 8;
  }
  __device__ static int column(int index) { return index / 4 * 8 + Warp::lane() % 4 * 2 + index % 2; }
};

/// Dot products of float16 codes. `start` may return before the sums are ready, and `finish` waits for them.
struct TensorProduct {
  static constexpr float kWeight = -2;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __device__ static void start(Slice& queries, Slice& references, Sums& sums) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int piece = 0; piece < kPieces; piece += 2) {
#pragma unroll
      for (int half = 0; half < Sums::kHalves; ++half)
        multiply(describe(queries, half * 64, piece), describe(references, 0, piece), sums.values[half]);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }

  __device__ static void finish(Sums& sums) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    // Keeps the compiler from reading a sum before the wait.
#pragma unroll
    for (auto& half : sums.values) {
#pragma unroll
      for (float& sum : half) asm volatile("" : "+f"(sum)::"memory");
    }
  }

 private:
  __device__ static std::uint64_t describe(Slice& slice, int row, int piece) {
    constexpr std::uint64_t kSwizzle128 = 1ULL << 62;
    constexpr std::uint64_t kStrides = std::uint64_t{8 * kPieces} << 32 | 1 << 16;
    return kSwizzle128 | kStrides | (slice.address(row, piece) & 0x3ffff) / sizeof(float4);
  }

#define DIMSCOPE_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define DIMSCOPE_16(i) DIMSCOPE_4(i), DIMSCOPE_4(i + 4), DIMSCOPE_4(i + 8), DIMSCOPE_4(i + 12)
  __device__ static void multiply(std::uint64_t left, std::uint64_t right, float (&sums)[Sums::kPerHalf]) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
        "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
        "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
        "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
        "}, %64, %65, 1, 1, 1, 0, 0;"
        : DIMSCOPE_16(0), DIMSCOPE_16(16), DIMSCOPE_16(32), DIMSCOPE_16(48)
        : "l"(left), "l"(right));
  }
#undef DIMSCOPE_16
#undef DIMSCOPE_4

#else
  __device__ static void start(Slice& queries, Slice& references, Sums& sums) {
    const int lane = Warp::lane();
#pragma unroll
    for (int piece = 0; piece < kPieces; piece += 2) {
      uint4 left[Sums::kHalves];
#pragma unroll
      for (int half = 0; half < Sums::kHalves; ++half)
        left[half] = load(queries.address(Sums::first_row_of_warp(half) + lane % 16, piece + lane / 16));
#pragma unroll
      for (int column = 0; column < kTile; column += 16) {
        const uint4 right = load(references.address(column + lane % 8 + lane / 16 * 8, piece + lane / 8 % 2));
#pragma unroll
        for (int half = 0; half < Sums::kHalves; ++half) {
          multiply(left[half], right.x, right.y, &sums.values[half][column / 2]);
          multiply(left[half], right.z, right.w, &sums.values[half][column / 2 + 4]);
        }
      }
    }
  }

  __device__ static void finish(Sums& /*sums*/) {}

 private:
  __device__ static uint4 load(unsigned address) {
    uint4 matrices;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(matrices.x), "=r"(matrices.y), "=r"(matrices.z), "=r"(matrices.w)
                 : "r"(address)
                 : "memory");
    return matrices;
  }

  __device__ static void multiply(uint4 left, unsigned right_low, unsigned right_high, float* sums) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right_low), "r"(right_high));
  }
#endif
};

/// Distances between float32 codes, from their differences, which lose nothing to cancellation.
template <Norm kNorm>
struct Differences {
  static constexpr float kWeight = 1;

  __device__ static void start(Slice& queries, Slice& references, Sums& sums) {
#pragma unroll 1
    for (int piece = 0; piece < kPieces; ++piece) {
#pragma unroll
      for (int index = 0; index < Sums::kPerHalf; ++index) {
        const float4 b = references.at(Sums::column(index), piece);
#pragma unroll
        for (int half = 0; half < Sums::kHalves; ++half) {
          const float4 a = queries.at(Sums::row(half, index), piece);
          float& sum = sums.values[half][index];
          sum = add(add(add(add(sum, a.x - b.x), a.y - b.y), a.z - b.z), a.w - b.w);
        }
      }
    }
  }

  __device__ static void finish(Sums& /*sums*/) {}

 private:
  __device__ static float add(float sum, float gap) {
    if (kNorm == Norm::euclidean) return fmaf(gap, gap, sum);
    return kNorm == Norm::manhattan ? sum + fabsf(gap) : fmaxf(sum, fabsf(gap));
  }
};

}  // namespace dimscope::cuda
