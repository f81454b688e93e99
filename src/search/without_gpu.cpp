// Stands in for src/search/cuda in a build without CUDA.
#include "core/gpu.hpp"
#include "core/message.hpp"
#include "search/strategies.hpp"

namespace dimscope {
namespace {

[[noreturn]] void refuse() {
  fail("this build of dimscope has no GPU support; use the device cpu, or reinstall where nvcc exists with: ",
       "pip install . -C cmake.define.DIMSCOPE_CUDA=ON");
}

}  // namespace

bool has_gpu_support() { return false; }

std::shared_ptr<const GpuRows> open_on_gpu(const Points& /*points*/, const Geometry& /*geometry*/,
                                           Executor& /*executor*/) {
  refuse();
}

std::vector<std::uint64_t> hash_runs_on_gpu(const Points& /*points*/, std::size_t /*run*/) { refuse(); }

std::vector<Query> scan_on_gpu(const Goal& /*goal*/, std::span<const Query> /*queries*/,
                               Executor& /*executor*/) {
  refuse();
}

}  // namespace dimscope
