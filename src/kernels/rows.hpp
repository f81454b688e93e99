// Passes over the values of a row. These are plain loops, which the compiler vectorises for each target.
#pragma once

#include <utility>

#include "kernels/exact.hpp"
#include "kernels/kernels.hpp"
#include "kernels/simd.hpp"

namespace dimscope::kernels::DIMSCOPE_TARGET {

inline void widen(ElementType type, const void* data, std::size_t first, std::size_t step, std::size_t count,
                  double* out) {
  with_elements(type, data, [=](auto* elements) {
    elements += first;
    std::size_t i = 0;
    for (; step == 1 && i + kDoubleLanes <= count; i += kDoubleLanes)
      store(out + i, load_doubles(elements + i));
    for (; i < count; ++i) out[i] = elements[i * step];
  });
}

/// Without their sign, floating-point numbers order as integers, with infinity and NaN last.
template <class Real, class Bits>
double largest_by_bits(const Real* values, std::size_t count, Bits without_sign) {
  Bits largest = 0;
  for (std::size_t i = 0; i < count; ++i)
    largest = larger<Bits>(largest, load<Bits>(values + i) & without_sign);
  return as<Real>(largest);
}

inline double largest_magnitude(ElementType type, const void* data, std::size_t count) {
  if (type == ElementType::float32) return largest_by_bits(static_cast<const float*>(data), count, INT32_MAX);
  if (type == ElementType::float64)
    return largest_by_bits(static_cast<const double*>(data), count, INT64_MAX);
  return with_elements(type, data, [=](auto* elements) {
    int largest = 0;
    for (std::size_t i = 0; i < count; ++i)
      largest = larger(largest, __builtin_abs(static_cast<int>(elements[i])));
    return static_cast<double>(largest);
  });
}

/// Saved graphs hold these hashes, so they cannot change without a new format version.
inline std::uint64_t hash(const double* values, std::size_t count) {
  std::uint64_t sum = 0;
  std::uint64_t column_key = 0;
  for (std::size_t i = 0; i < count; ++i) {
    column_key += 0x9e3779b97f4a7c15;
    // Adding zero turns -0 into +0.
    std::uint64_t bits = as<std::uint64_t>(values[i] + 0.0) + column_key;
    bits = (bits ^ (bits >> 32)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 29)) * 0x94d049bb133111eb;
    sum += bits ^ (bits >> 32);
  }
  return sum;
}

/// Dividing by the largest magnitude first makes exact multiples of a row equal, and keeps squares in range.
inline void normalize(double* values, std::size_t count) {
  const double largest = largest_magnitude(ElementType::float64, values, count);
  for (std::size_t i = 0; i < count; ++i) values[i] /= largest;
  double partial[kPartialSums] = {};
  std::size_t i = 0;
  for (; i + kPartialSums <= count; i += kPartialSums) {
    for (std::size_t lane = 0; lane < kPartialSums; ++lane)
      partial[lane] += values[i + lane] * values[i + lane];
  }
  double sum = 0;
  for (const double part : partial) sum += part;
  for (; i < count; ++i) sum += values[i] * values[i];
  const double factor = 1 / __builtin_sqrt(sum);
  for (i = 0; i < count; ++i) values[i] *= factor;
}

/// The lowest 16 bits of each lane.
template <std::size_t... kLane>
DIMSCOPE_INLINE auto low_halves(Doubles lanes, std::index_sequence<kLane...> /*lanes*/) {
  using Halves = std::int16_t __attribute__((vector_size(sizeof(Doubles))));
  return __builtin_shufflevector(as<Halves>(lanes), as<Halves>(lanes), (4 * kLane)...);
}

/// Rounds `scaled(Real{}, column)` to int16, and returns the sum of the squares.
template <class Scaled>
DIMSCOPE_INLINE double round_to_halves(std::size_t count, Word* out, const Scaled& scaled) {
  // Adding this leaves the nearest integer in the low bits.
  constexpr double kRounder = 0x1.8p52;
  auto* bytes = reinterpret_cast<char*>(out);
  out[(count - 1) / 2] = 0;
  Doubles lanes{};
  std::size_t i = 0;
  for (; i + kDoubleLanes <= count; i += kDoubleLanes) {
    const Doubles shifted = scaled(Doubles{}, i) + kRounder;
    const auto halves = low_halves(shifted, std::make_index_sequence<kDoubleLanes>{});
    __builtin_memcpy(bytes + 2 * i, &halves, sizeof halves);
    lanes += (shifted - kRounder) * (shifted - kRounder);
  }
  const Doubles partial[kPartialSums / kDoubleLanes] = {lanes};
  double squares = combine_all<NormTag<Norm::euclidean, false>>(partial);
  for (; i < count; ++i) {
    const double shifted = scaled(0.0, i) + kRounder;
    const auto half = static_cast<std::int16_t>(as<std::int64_t>(shifted));
    __builtin_memcpy(bytes + 2 * i, &half, sizeof half);
    squares += (shifted - kRounder) * (shifted - kRounder);
  }
  return squares;
}

template <class T>
Key typed_quantize(const T* values, const double* centre, double scale, double radius, std::size_t count,
                   Word* out) {
  const auto scaled = [=]<class Real>(Real, std::size_t i) {
    if constexpr (sizeof(Real) == sizeof(double)) {
      return (values[i] - centre[i]) * scale;
    } else {
      return difference(load_doubles(values + i), load<Real>(centre + i)) * scale;
    }
  };
  double squares = round_to_halves(count, out, scaled);
  // A shorter rounded point proves that the exact one is inside the ball.
  const double inner = radius - __builtin_sqrt(static_cast<double>(count)) / 2 - 1;
  if (squares > inner * inner) {
    const auto boxed = [=](auto zero, std::size_t i) {
      return larger(smaller(scaled(zero, i), zero + radius), zero - radius);
    };
    double length = 0;
    for (std::size_t i = 0; i < count; ++i) length += boxed(0.0, i) * boxed(0.0, i);
    const double factor = smaller(1.0, radius / __builtin_sqrt(length));
    squares = round_to_halves(count, out, [=](auto zero, std::size_t i) { return boxed(zero, i) * factor; });
  }
  return static_cast<Key>((squares + 1) / 2);
}

inline Key quantize(ElementType type, const void* values, const double* centre, double scale, double radius,
                    std::size_t count, Word* out) {
  return with_elements(type, values,
                       [=](auto* typed) { return typed_quantize(typed, centre, scale, radius, count, out); });
}

template <std::size_t kRows>
DIMSCOPE_INLINE void multiply_rows(const Strided& left, std::size_t first, const float* right,
                                   std::size_t width, float* out) {
  for (std::size_t column = 0; column < width; column += 2 * kLanes) {
    Floats sums[kRows][2] = {};
    for (std::size_t inner = 0; inner < left.columns; ++inner) {
      const float* line = right + inner * width + column;
      DIMSCOPE_UNROLL for (std::size_t r = 0; r < kRows; ++r) {
        const Floats weight = splat(left.values[(first + r) * left.row_step + inner * left.column_step]);
        sums[r][0] = multiply_add(weight, load<Floats>(line), sums[r][0]);
        sums[r][1] = multiply_add(weight, load<Floats>(line + kLanes), sums[r][1]);
      }
    }
    DIMSCOPE_UNROLL for (std::size_t r = 0; r < kRows; ++r) {
      store(out + (first + r) * width + column, sums[r][0]);
      store(out + (first + r) * width + column + kLanes, sums[r][1]);
    }
  }
}

inline void multiply(const Strided& left, const float* right, std::size_t width, float* out) {
  std::size_t row = 0;
  for (; row + kTileRows <= left.rows; row += kTileRows)
    multiply_rows<kTileRows>(left, row, right, width, out);
  for (; row < left.rows; ++row) multiply_rows<1>(left, row, right, width, out);
}

}  // namespace dimscope::kernels::DIMSCOPE_TARGET
