#include "dimension/rank_likelihood.hpp"

#include <cmath>

#include "core/special.hpp"

namespace dimscope {

RankLikelihood::RankLikelihood(const NeighborView& lists, std::size_t j, std::size_t k, const Ties& ties) {
  ratios_.reserve(lists.size());
  for (std::size_t list = 0; list < lists.size(); ++list) add(lists.distances(list), j, k, ties);
}

void RankLikelihood::add(std::span<const double> distances, std::size_t j, std::size_t k, const Ties& ties) {
  if (ties.are_tied(distances[j - 1], distances[k - 1])) {
    ++tied_;
    return;
  }
  add(std::log(distances[k - 1] / distances[j - 1]), j, k);
}

void RankLikelihood::add(double log_ratio, std::size_t j, std::size_t k) {
  ratios_.push_back({log_ratio, static_cast<double>(j), static_cast<double>(k - j - 1)});
}

double RankLikelihood::Ratio::score(double dimension) const {
  return 1 / dimension - inner * logarithm + between * logarithm / std::expm1(dimension * logarithm);
}

double RankLikelihood::maximize(bool is_unbiased) const {
  const double correction = is_unbiased ? 1 : 0;
  // L / (exp(dL) - 1) lies between 1/d - L/2 and 1/d, which brackets the root.
  double count = -correction;
  double least_rate = 0;
  double most_rate = 0;
  for (const Ratio& ratio : ratios_) {
    count += 1 + ratio.between;
    least_rate += ratio.inner * ratio.logarithm;
    most_rate += (ratio.inner + ratio.between / 2) * ratio.logarithm;
  }
  const auto scaled_score = [&](double dimension) {
    double sum = 0;
    for (const Ratio& ratio : ratios_) sum += ratio.score(dimension);
    return dimension * sum - correction;
  };
  return find_root(scaled_score, count / most_rate, count / least_rate);
}

double RankLikelihood::at(double dimension) const {
  double sum = static_cast<double>(ratios_.size()) * std::log(dimension);
  for (const Ratio& ratio : ratios_) {
    const double power = dimension * ratio.logarithm;
    sum += ratio.between * std::log(-std::expm1(-power)) - ratio.inner * power;
  }
  return sum;
}

std::vector<double> RankLikelihood::influences(double dimension) const {
  double information = 0;
  for (const Ratio& ratio : ratios_) {
    const double slope = ratio.logarithm / (2 * std::sinh(dimension * ratio.logarithm / 2));
    information += 1 / (dimension * dimension) + ratio.between * slope * slope;
  }
  information /= static_cast<double>(ratios_.size());
  std::vector<double> influences;
  influences.reserve(ratios_.size());
  for (const Ratio& ratio : ratios_) influences.push_back(ratio.score(dimension) / information);
  return influences;
}

}  // namespace dimscope
