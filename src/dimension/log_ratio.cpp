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

// L - ln d = -ln S, where exp(-S) is Beta(j, k - j). The paper's alternating sum (equation III.4) lacks a
// factor k - j and cancels at large ranks, so this integrates over ln S. That density is smooth and dies away
// on both sides, which makes the trapezoid rule exact to round-off.
LimitLaw limit_law(Ranks ranks) {
  constexpr int kStepsPerWidth = 4;
  constexpr int kSteps = 40 * kStepsPerWidth;
  const auto k = static_cast<double>(ranks.k);
  const auto j = static_cast<double>(ranks.j);
  const auto log_density = [&](double log_s) {
    const double s = std::exp(log_s);
    return log_s - j * s + (k - j - 1) * std::log(-std::expm1(-s));
  };
  const double mean_s = digamma(k) - digamma(j);
  const double centre = std::log(mean_s);
  const double width = std::sqrt(trigamma(j) - trigamma(k)) / mean_s;

  double mass = 0;
  double first = 0;
  double second = 0;
  for (int step = -kSteps; step <= kSteps; ++step) {
    const double offset = step * width / kStepsPerWidth;
    const double weight = std::exp(log_density(centre + offset) - log_density(centre));
    mass += weight;
    first += weight * offset;
    second += weight * offset * offset;
  }
  const double shift = first / mass;
  return {.mean = -(centre + shift), .variance = second / mass - shift * shift};
}

}  // namespace dimscope
