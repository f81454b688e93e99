// Facco et al. 2017, made local. "within" fits their line to the neighbourhood taken as a data set of its
// own, as Anderberg et al. 2024 do. "pooled" takes each neighbour's r_2 / r_1 from the whole data.
#include <algorithm>
#include <cmath>

#include "core/declare.hpp"
#include "local/method.hpp"

namespace dimscope {
namespace {

double log_ratio(const Neighborhood& neighborhood, double first, double second) {
  return neighborhood.are_tied(first, second) ? 0 : std::log(second / first);
}

double line_fit_within(Neighborhood& neighborhood) {
  const Matrix& squares = neighborhood.squared_separations();
  const std::size_t k = neighborhood.size();
  std::vector<double> first(k, INFINITY);
  std::vector<double> second(k, INFINITY);
  const auto offer = [](double square, double& least, double& next) {
    next = std::min(next, std::max(least, square));
    least = std::min(least, square);
  };
  for (std::size_t i = 0; i < k; ++i) {
    const double* row = squares[i];
    double least = INFINITY;
    double next = INFINITY;
    for (std::size_t j = 0; j < i; ++j) offer(row[j], least, next);
    for (std::size_t j = 0; j < i; ++j) offer(row[j], first[j], second[j]);
    first[i] = least;
    second[i] = next;
  }
  const double unit = neighborhood.unit();
  std::vector<double> x(k);
  for (std::size_t i = 0; i < k; ++i) {
    x[i] = log_ratio(neighborhood, unit * std::sqrt(first[i]), unit * std::sqrt(second[i]));
  }
  std::ranges::sort(x);
  double xy = 0;
  double xx = 0;
  for (std::size_t i = 0; i < 9 * k / 10; ++i) {
    xy -= x[i] * std::log(static_cast<double>(k - i - 1) / static_cast<double>(k));
    xx += x[i] * x[i];
  }
  return xx > 0 ? xy / xx : NAN;
}

double pooled(const Neighborhood& neighborhood, const NeighborView& pairs) {
  double sum = 0;
  for (const Id point : neighborhood.ids()) {
    sum += log_ratio(neighborhood, pairs.distances(point)[0], pairs.distances(point)[1]);
  }
  return sum > 0 ? static_cast<double>(neighborhood.size() - 1) / sum : NAN;
}

bool is_within(const Fields& parameters) { return parameters.text("ratios") == "within"; }

Estimate prepare_twonn(const Context& context, const Fields& parameters) {
  if (is_within(parameters)) return line_fit_within;
  return [pairs = context.neighbors(2)](Neighborhood& neighborhood) { return pooled(neighborhood, pairs); };
}

}  // namespace

LocalEstimator twonn_estimator() {
  return {.name = "twonn",
          .summary = "ratios of the two nearest distances of each neighbour",
          .citation = "Facco et al. 2017; Anderberg et al. 2024",
          .default_k = 100,
          .least_k = 3,
          .parameters = {choice_parameter("ratios", {"within", "pooled"},
                                          "find the ratios within the neighbourhood, or in the whole data")},
          .needs = [](const Fields& parameters) { return Needs{.points = is_within(parameters)}; },
          .prepare = prepare_twonn,
          .most_on_grid = 0.1};
}

Method twonn_local() { return local_method<twonn_estimator>(); }

}  // namespace dimscope
