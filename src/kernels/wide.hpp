// Lets the compiler vectorise plain loops outside the kernels for the instruction set in use. Nothing is
// fused or reordered, so the bits stay the same.
#pragma once

#include "kernels/kernels.hpp"

namespace dimscope::kernels {

#ifdef __x86_64__
template <class Loops>
__attribute__((target("avx512f,avx512dq,avx512vl"), flatten)) auto with_avx512(const Loops& loops) {
  return loops();
}

template <class Loops>
__attribute__((target("avx2"), flatten)) auto with_avx2(const Loops& loops) {
  return loops();
}
#endif

/// Runs `loops`, and what it calls in the same file, with the widest vectors.
template <class Loops>
auto wide(const Loops& loops) {
#ifdef __x86_64__
  if (active().vector_bits == 512) return with_avx512(loops);
  if (active().vector_bits == 256) return with_avx2(loops);
#endif
  return loops();
}

}  // namespace dimscope::kernels
