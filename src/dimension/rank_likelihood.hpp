// The likelihood of ratios of two neighbour distances: (r_j / r_k)^d follows Beta(j, k - j).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/ties.hpp"

namespace dimscope {

class RankLikelihood {
 public:
  RankLikelihood() = default;
  /// The ranks j < k of every list.
  RankLikelihood(const NeighborView& lists, std::size_t j, std::size_t k, const Ties& ties);

  /// Leaves the ratio out, and counts it, if the distances are tied.
  void add(std::span<const double> distances, std::size_t j, std::size_t k, const Ties& ties);
  /// Adds ln(r_k / r_j).
  void add(double log_ratio, std::size_t j, std::size_t k);
  std::size_t tied() const { return tied_; }

  /// The most likely dimension. `is_unbiased` applies the correction that is exact for adjacent ranks.
  double maximize(bool is_unbiased) const;
  /// The logarithm of the likelihood, up to a constant.
  double at(double dimension) const;
  /// See `estimate_with_interval`.
  std::vector<double> influences(double dimension) const;

 private:
  struct Ratio {
    double logarithm;
    double inner;
    /// The number of ranks strictly between the two.
    double between;

    double score(double dimension) const;
  };

  std::vector<Ratio> ratios_;
  std::size_t tied_ = 0;
};

}  // namespace dimscope
