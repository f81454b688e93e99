#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace dimscope {

struct Scale {
  double centre;
  double spread;
};

/// The mean and standard deviation of a column. Sums are in fixed point, because floating-point sums depend
/// on the order of the rows.
class Moments {
 public:
  /// More rows could overflow the sums.
  static constexpr std::size_t kMostRows = std::size_t{1} << 33;

  /// `position` is where a value lies in the column's range, from 0 to 1.
  void add(double position) {
    const Wide step = static_cast<std::int64_t>(position * kSteps);
    sum_ += step;
    squares_ += step * step;
  }

  void merge(const Moments& other) {
    sum_ += other.sum_;
    squares_ += other.squares_;
  }

  Scale scale(std::size_t count, double low, double range) const {
    const Wide centre = sum_ / count;
    const Wide deviations = squares_ + centre * centre * count - 2 * centre * sum_;
    return {low + static_cast<double>(centre) / kSteps * range,
            std::sqrt(static_cast<double>(deviations) / static_cast<double>(count)) / kSteps * range};
  }

 private:
  __extension__ using Wide = unsigned __int128;
  static constexpr double kSteps = 0x1p47;
  Wide sum_ = 0;
  Wide squares_ = 0;
};

}  // namespace dimscope
