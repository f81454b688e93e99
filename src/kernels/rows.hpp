// Passes over the values of a row. These are plain loops, which the compiler vectorises for each target.
#pragma once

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

inline Key quantize(const double* values, const double* centre, double scale, double radius,
                    std::size_t count, Word* out) {
  // Adding this leaves the nearest integer in the low bits.
  constexpr double kRounder = 0x1.8p52;
  using Half = std::int16_t __attribute__((may_alias));
  auto* halves = reinterpret_cast<Half*>(out);
  const auto boxed = [=](std::size_t i) {
    return larger(smaller((values[i] - centre[i]) * scale, radius), -radius);
  };
  const auto round_all = [=](double factor) {
    std::int64_t squares = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto whole = static_cast<std::int32_t>(as<std::int64_t>(boxed(i) * factor + kRounder));
      halves[i] = static_cast<std::int16_t>(whole);
      squares += static_cast<std::uint32_t>(whole * whole);
    }
    return squares;
  };
  out[(count - 1) / 2] = 0;
  std::int64_t squares = round_all(1);
  // A shorter rounded point proves that the exact one is inside the ball.
  const double inner = radius - __builtin_sqrt(static_cast<double>(count)) / 2 - 1;
  if (static_cast<double>(squares) > inner * inner) {
    double length = 0;
    for (std::size_t i = 0; i < count; ++i) length += boxed(i) * boxed(i);
    squares = round_all(smaller(1.0, radius / __builtin_sqrt(length)));
  }
  return static_cast<Key>((squares + 1) / 2);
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
