#include "search/kernel_rate.hpp"

#include <chrono>
#include <vector>

#include "core/random.hpp"
#include "search/block.hpp"

namespace dimscope {
namespace {

/// The best rate of `action`, which returns the work that it did, over a tenth of a second.
template <class Action>
double best_rate(const Action& action) {
  using Clock = std::chrono::steady_clock;
  double best = 0;
  for (const auto end = Clock::now() + std::chrono::milliseconds(100); Clock::now() < end;) {
    const auto start = Clock::now();
    const double work = action();
    best = std::max(best, work / std::chrono::duration<double>(Clock::now() - start).count());
  }
  return best;
}

}  // namespace

KernelRates measure_kernel_rates(std::size_t columns) {
  const kernels::Kernels& kernel = kernels::active();
  const kernels::Filter filter{true, kernels::Norm::euclidean, columns / 2 + columns % 2, nullptr};
  Random random(0);
  Buffer<kernels::Word> words(2 * kBlock * filter.words);
  for (kernels::Word& word : words) word = static_cast<kernels::Word>(random.bits() & 0x007f007f);
  const std::vector<kernels::Key> zeros(kBlock);
  const std::vector<kernels::Key> limits(kBlock, kernels::kRejectAll);
  HitBuffer buffer;
  kernels::Hits hits = buffer.hits();
  const auto scan_blocks = [&] {
    for (std::size_t first = kBlock; first < 2 * kBlock; first += kernels::kPanel) {
      kernel.scan_tile(filter,
                       {words.data(), zeros.data(), limits.data(), every_row(), kBlock,
                        &words[first * filter.words], zeros.data(), limits.data()},
                       hits);
    }
    return static_cast<double>(kBlock * kBlock * 2 * filter.words);
  };
  return {best_rate([&] { return kernel.saturate(20000); }), best_rate(scan_blocks)};
}

}  // namespace dimscope
