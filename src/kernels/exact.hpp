// The final distance, in float64 from the user's values.
//
// Its summation order is fixed. Eight partial sums s0..s7 take the columns of each full group of eight, in
// order. They combine as ((s0+s4)+(s2+s6)) + ((s1+s5)+(s3+s7)), and the remaining columns are then added one
// by one. Nothing is fused, so every instruction set gives the same bits.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/simd.hpp"

namespace dimscope::kernels::DIMSCOPE_TARGET {

inline constexpr std::size_t kPartialSums = 8;

/// Calls `action` with `data` as a pointer to its element type.
template <class Action>
DIMSCOPE_INLINE auto with_elements(ElementType type, const void* data, const Action& action) {
  if (type == ElementType::float32) return action(static_cast<const float*>(data));
  if (type == ElementType::float64) return action(static_cast<const double*>(data));
  if (type == ElementType::uint8) return action(static_cast<const std::uint8_t*>(data));
  return action(static_cast<const std::int8_t*>(data));
}

template <Norm kNormOf, bool kIsPeriodic>
struct NormTag {
  static constexpr Norm kNorm = kNormOf;
  static constexpr bool kPeriodic = kIsPeriodic;
};

/// Calls `action` with the `NormTag` of a run-time norm.
template <class Action>
DIMSCOPE_INLINE void with_norm(Norm norm, bool periodic, const Action& action) {
  switch (norm) {
    case Norm::euclidean:
      return periodic ? action(NormTag<Norm::euclidean, true>{}) : action(NormTag<Norm::euclidean, false>{});
    case Norm::manhattan:
      return periodic ? action(NormTag<Norm::manhattan, true>{}) : action(NormTag<Norm::manhattan, false>{});
    case Norm::chebyshev:
      return periodic ? action(NormTag<Norm::chebyshev, true>{}) : action(NormTag<Norm::chebyshev, false>{});
    case Norm::hamming:
      return action(NormTag<Norm::hamming, false>{});
  }
}

template <class Tag, class Real>
DIMSCOPE_INLINE Real combine(Real a, Real b) {
  return Tag::kNorm == Norm::chebyshev ? larger(a, b) : a + b;
}

template <std::size_t kFirst>
DIMSCOPE_INLINE auto two_from(const Doubles* partial) {
  const Doubles lanes = partial[kFirst / kDoubleLanes];
  return __builtin_shufflevector(lanes, lanes, kFirst % kDoubleLanes, kFirst % kDoubleLanes + 1);
}

/// Combines the partial sums in their fixed order, which is one of halves.
template <class Tag>
DIMSCOPE_INLINE double combine_all(const Doubles* partial) {
  const auto halves = combine<Tag>(combine<Tag>(two_from<0>(partial), two_from<4>(partial)),
                                   combine<Tag>(two_from<2>(partial), two_from<6>(partial)));
  return combine<Tag>(halves[0], halves[1]);
}

/// What one column adds. `Real` is a double or a vector of them.
template <class Tag, bool kRescaled, class Real>
DIMSCOPE_INLINE Real exact_term(Real a, Real b, const double* period, double factor) {
  if constexpr (Tag::kNorm == Norm::hamming) return a != b ? Real{} + 1 : Real{};
  Real gap = difference(a, b);
  if constexpr (Tag::kPeriodic || Tag::kNorm != Norm::euclidean) gap = magnitude(gap);
  if constexpr (Tag::kPeriodic) gap = smaller(gap, load<Real>(period) - gap);
  if constexpr (kRescaled) gap *= factor;
  return Tag::kNorm == Norm::euclidean ? gap * gap : gap;
}

/// Several rows at once share the loads of the query and overlap their cache misses.
template <class Tag, std::size_t kRows, bool kRescaled, class T>
DIMSCOPE_INLINE void exact_sums(const Measure& measure, const double* query, const T* data, const Id* rows,
                                double factor, double* out) {
  constexpr std::size_t kVectors = kPartialSums / kDoubleLanes;
  const std::size_t columns = measure.columns;
  const std::size_t grouped = columns - columns % kPartialSums;
  const auto period_at = [&](std::size_t column) {
    return Tag::kPeriodic ? measure.period + column : nullptr;
  };
  const T* row[kRows];
  double total[kRows] = {};
  DIMSCOPE_UNROLL for (std::size_t r = 0; r < kRows; ++r) row[r] = data + columns * rows[r];
  if (grouped > 0) {
    Doubles partial[kRows][kVectors] = {};
    for (std::size_t group = 0; group < grouped; group += kPartialSums) {
      DIMSCOPE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        const std::size_t at = group + v * kDoubleLanes;
        const auto own = load<Doubles>(query + at);
        DIMSCOPE_UNROLL for (std::size_t r = 0; r < kRows; ++r) {
          partial[r][v] =
              combine<Tag>(partial[r][v],
                           exact_term<Tag, kRescaled>(own, load_doubles(row[r] + at), period_at(at), factor));
        }
      }
    }
    DIMSCOPE_UNROLL for (std::size_t r = 0; r < kRows; ++r) total[r] = combine_all<Tag>(partial[r]);
  }
  for (std::size_t at = grouped; at < columns; ++at) {
    DIMSCOPE_UNROLL for (std::size_t r = 0; r < kRows; ++r) {
      total[r] = combine<Tag>(
          total[r], exact_term<Tag, kRescaled, double>(query[at], row[r][at], period_at(at), factor));
    }
  }
  DIMSCOPE_UNROLL for (std::size_t r = 0; r < kRows; ++r) out[r] = total[r];
}

/// Sums again, scaled by a power of two, where the squares overflowed or may have underflowed.
template <class Tag, class T>
__attribute__((noinline)) double rescaled_length(const Measure& measure, const double* query, const T* data,
                                                 const Id* row, double sum) {
  const double factor = sum > 1 ? 0x1p-600 : 0x1p600;
  exact_sums<Tag, 1, true>(measure, query, data, row, factor, &sum);
  return __builtin_sqrt(sum) / factor;
}

template <class Tag, class T>
void typed_distances(const Measure& measure, const double* query, const T* data, const Id* rows,
                     std::size_t count, double* out) {
  constexpr std::size_t kTogether = kLanes >= 8 ? 4 : 2;
  constexpr std::size_t kLine = 64 / sizeof(T);
  const std::size_t ahead = smaller(measure.columns, 4 * kLine);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t at = 0; at < ahead; at += kLine)
      __builtin_prefetch(data + measure.columns * rows[i] + at);
  }
  std::size_t done = 0;
  for (; done + kTogether <= count; done += kTogether) {
    exact_sums<Tag, kTogether, false>(measure, query, data, rows + done, 1, out + done);
  }
  if (kTogether > 2 && done + 2 <= count) {
    exact_sums<Tag, 2, false>(measure, query, data, rows + done, 1, out + done);
    done += 2;
  }
  if (done < count) exact_sums<Tag, 1, false>(measure, query, data, rows + done, 1, out + done);
  if constexpr (Tag::kNorm == Norm::euclidean) {
    const auto is_safe = [out](std::size_t i) { return (out[i] > 0x1p-450) & (out[i] < 0x1p450); };
    std::size_t safe = 0;
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = __builtin_sqrt(out[i]);
      safe += is_safe(i);
    }
    for (std::size_t i = 0; safe < count && i < count; ++i) {
      if (!is_safe(i)) out[i] = rescaled_length<Tag>(measure, query, data, rows + i, out[i]);
    }
  }
}

inline void distances(const Measure& measure, const double* query, ElementType type, const void* data,
                      const Id* rows, std::size_t count, double* out) {
  with_norm(measure.norm, measure.period != nullptr, [&]<class Tag>(Tag) {
    if constexpr (Tag::kPeriodic) {
      // Periodic rows are wrapped as they are read, so they always arrive as doubles.
      typed_distances<Tag>(measure, query, static_cast<const double*>(data), rows, count, out);
    } else {
      with_elements(type, data,
                    [&](auto* typed) { typed_distances<Tag>(measure, query, typed, rows, count, out); });
    }
  });
}

}  // namespace dimscope::kernels::DIMSCOPE_TARGET
