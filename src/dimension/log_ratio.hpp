// The statistic of L2N2, L = -ln ln(r_k / r_j), and its law when neighbourhoods are small.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "analysis/ties.hpp"
#include "core/quadrature.hpp"
#include "core/table.hpp"

namespace dimscope {

/// Two neighbour ranks, counted from 1, with k > j.
struct Ranks {
  std::size_t k = 2;
  std::size_t j = 1;

  bool operator==(const Ranks&) const = default;
};

/// L of one list of distances.
inline double log_log_ratio(std::span<const double> distances, Ranks ranks) {
  const double nearer = distances[ranks.j - 1];
  return -std::log(std::log1p((distances[ranks.k - 1] - nearer) / nearer));
}

/// L of every list; NaN, which `mean` skips, where the two distances are tied.
std::vector<double> log_log_ratios(const NeighborView& lists, Ranks ranks, const Ties& ties);

/// The limiting distribution of L - ln d as a `trapezoid_rule`, whose `step` is in units of its spread.
std::vector<QuadratureNode> limit_rule(Ranks ranks, double step, double cutoff);

/// The limiting moments of L - ln d, whatever the density.
struct LimitLaw {
  /// C(k, j).
  double mean = 0;
  double variance = 0;
};

LimitLaw limit_law(Ranks ranks);

}  // namespace dimscope
