#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace dimscope {

/// The SplitMix64 finaliser: a bijection that spreads every input bit over the output.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// A seeded generator that, unlike the standard distributions, is the same under every standard library.
/// Give each point or task its own `stream`, so that threads change nothing.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix_bits(mix_bits(seed + kStep) ^ stream)) {}

  std::uint64_t bits() { return mix_bits(state_ += kStep); }
  /// In the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  std::size_t below(std::size_t count) { return bits() % count; }

  /// Marsaglia's polar method, which yields two values at a time.
  double normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    while (true) {
      const double x = uniform(-1, 1);
      const double y = uniform(-1, 1);
      const double radius = x * x + y * y;
      if (radius >= 1) continue;
      const double factor = std::sqrt(-2 * std::log(radius) / radius);
      spare_ = y * factor;
      return x * factor;
    }
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace dimscope
