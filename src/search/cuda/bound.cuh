// The error bound of the filter. docs/gpu.md derives it.
#pragma once

#include <cfloat>

#include "search/cuda/kernels.hpp"

namespace dimscope::cuda {

/// The share of two codes' squared lengths by which a key from the tensor cores can be off. It allows each
/// product two truncations to float32, in any order, and covers adding the biases.
__device__ inline double product_error(const Coding& coding) {
  return coding.format == Format::float16 ? (coding.columns + 8) * 0x1p-22 : 0;
}

/// Relates the keys and the true distances of one query.
class Bound {
 public:
  __device__ Bound(const Job& job, int query)
      : scale_(job.coding.frame[job.coding.columns]), is_squared_(job.coding.norm == Norm::euclidean) {
    const double length = job.query_codes.length[query];
    const double columns = job.coding.columns;
    if (job.coding.format == Format::float16) {
      // The second term allows for subnormal codes, even if they are flushed to zero.
      slack_ = 2.01 * 0x1p-11 * length + 3 * 0x1p-14 * sqrt(columns);
      growth_ = 1 + 1.01 * 0x1p-11;
    } else {
      slack_ = 2.01 * 0x1p-24 * length + 1e-18;
      growth_ = 1 + 2 * (columns + 4) * 0x1p-24;
    }
    key_share_ = 4 * product_error(job.coding);
    key_deficit_ = key_share_ * length * length;
  }

  /// No reference within `distance` has a larger key.
  __device__ float limit_for(double distance) const { return limit_for_scaled(scale_ * distance); }

  /// A limit that should prove a list whose k-th key is `key`. Only speed depends on it.
  __device__ float limit_beyond(float key) const {
    const double between_codes = is_squared_ ? sqrt(key * (1 + key_share_) + key_deficit_) : key;
    return limit_for_scaled((between_codes + slack_) * growth_);
  }

 private:
  __device__ float limit_for_scaled(double distance) const {
    const double reach = (distance + slack_) * growth_;
    return fminf(__double2float_ru(is_squared_ ? reach * reach : reach), FLT_MAX);
  }

  double scale_;
  bool is_squared_;
  double slack_;
  double growth_;
  double key_share_;
  double key_deficit_;
};

}  // namespace dimscope::cuda
