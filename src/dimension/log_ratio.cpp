#include "dimension/log_ratio.hpp"

#include "core/special.hpp"

namespace dimscope {

std::vector<double> log_log_ratios(const NeighborView& lists, Ranks ranks, const Ties& ties) {
  std::vector<double> values(lists.size());
  for (std::size_t list = 0; list < lists.size(); ++list) {
    const auto distances = lists.distances(list);
    const bool is_tied = ties.are_tied(distances[ranks.j - 1], distances[ranks.k - 1]);
    values[list] = is_tied ? NAN : log_log_ratio(distances, ranks);
  }
  return values;
}

std::vector<QuadratureNode> limit_rule(Ranks ranks, double step, double cutoff) {
  const auto k = static_cast<double>(ranks.k);
  const auto j = static_cast<double>(ranks.j);
  // exp(-s) is Beta(j, k - j).
  const auto log_density = [&](double excess) {
    const double s = std::exp(-excess);
    return (k - j - 1) * std::log(-std::expm1(-s)) - j * s - excess;
  };
  const double mean_s = digamma(k) - digamma(j);
  const double width = std::sqrt(trigamma(j) - trigamma(k)) / mean_s;
  return trapezoid_rule(log_density, -std::log(mean_s), step * width, cutoff);
}

// The paper's alternating sum (equation III.4) lacks a factor k - j and cancels at large ranks.
LimitLaw limit_law(Ranks ranks) {
  const std::vector<QuadratureNode> rule = limit_rule(ranks, 0.2, 1e-18);
  LimitLaw law;
  for (const auto& [excess, weight] : rule) law.mean += weight * excess;
  for (const auto& [excess, weight] : rule)
    law.variance += weight * (excess - law.mean) * (excess - law.mean);
  return law;
}

}  // namespace dimscope
