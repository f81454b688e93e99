#include <cstdlib>
#include <string>
#include <vector>

#include "dimscope/error.hpp"
#include "kernels/kernels.hpp"

namespace dimscope::kernels {

extern const Kernels portable_kernels;
extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;
extern const Kernels neon_kernels;

namespace {

/// Fastest first.
std::vector<const Kernels*> supported() {
  std::vector<const Kernels*> kernels;
#ifdef DIMSCOPE_EMULATED_AVX512
  kernels.push_back(&avx512_kernels);
#elif defined(DIMSCOPE_HAS_AVX512)
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    kernels.push_back(&avx512_kernels);
  }
#endif
#ifdef DIMSCOPE_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) kernels.push_back(&avx2_kernels);
#endif
#ifdef DIMSCOPE_HAS_NEON
  kernels.push_back(&neon_kernels);
#endif
  kernels.push_back(&portable_kernels);
  return kernels;
}

const Kernels& choose() {
  const char* wanted = std::getenv("DIMSCOPE_KERNEL");
  std::string names;
  for (const Kernels* kernels : supported()) {
    if (wanted == nullptr || *wanted == '\0' || std::string(wanted) == kernels->name) return *kernels;
    names += std::string(names.empty() ? "" : ", ") + kernels->name;
  }
  throw Error(std::string("DIMSCOPE_KERNEL is '") + wanted + "', but this CPU runs only " + names);
}

}  // namespace

const Kernels& active() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace dimscope::kernels
