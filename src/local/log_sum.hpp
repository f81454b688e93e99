#pragma once

#include <cmath>

namespace dimscope {

/// A sum of logarithms of ratios in (0, 1], which takes one logarithm for many ratios.
class LogSum {
 public:
  void add(double ratio) {
    product_ *= ratio;
    if (product_ > 1e-50) return;
    sum_ += std::log(product_);
    product_ = 1;
  }
  double value() const { return sum_ + std::log(product_); }

 private:
  double product_ = 1;
  double sum_ = 0;
};

}  // namespace dimscope
