// Facco, d'Errico, Rodriguez and Laio 2017: x = ln(r_2 / r_1) is exponential with rate d.
#include <algorithm>
#include <cmath>
#include <vector>

#include "core/declare.hpp"
#include "dimension/estimate.hpp"

namespace dimscope {
namespace {

/// The line through the origin and the first `kept` of the points (x_i, -ln(1 - i / n)). It turns the sorted
/// `x` into influences.
double fit_line(std::vector<double>& x, std::size_t kept) {
  const auto n = static_cast<double>(x.size());
  std::vector<double> y(kept);
  double cross = 0;
  double squares = 0;
  for (std::size_t i = 0; i < kept; ++i) {
    y[i] = -std::log1p(-static_cast<double>(i + 1) / n);
    cross += x[i] * y[i];
    squares += x[i] * x[i];
  }
  const double slope = cross / squares;
  // A point pushes each smaller order statistic up by one gap.
  double influence = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double push = i < kept ? n * (y[i] - 2 * slope * x[i]) / squares * (x[i + 1] - x[i]) : 0;
    x[i] = influence;
    influence += push;
  }
  return slope;
}

/// The unbiased likelihood estimate when only the first `kept` of the sorted `x` are seen, and the rest are
/// known to be larger. It turns `x` into influences.
double fit_likelihood(std::vector<double>& x, std::size_t kept) {
  const double limit = x[kept - 1];
  double sum = 0;
  for (const double value : x) sum += std::min(value, limit);
  const double d = static_cast<double>(kept - 1) / sum;
  const double weight = static_cast<double>(x.size()) / sum;
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = weight * ((i < kept ? 1 : 0) - d * std::min(x[i], limit));
  return d;
}

Result estimate_twonn(const Context& context, const Fields& parameters) {
  const NeighborView lists = context.sample(2);
  const Ties ties = require_continuous(context, lists);
  std::vector<double> x;
  for (std::size_t point = 0; point < lists.size(); ++point) {
    const auto r = lists.distances(point);
    if (!ties.are_tied(r[0], r[1])) x.push_back(std::log(r[1] / r[0]));
  }
  std::ranges::sort(x);

  const bool is_line = parameters.text("fit") == "line";
  const double discard = parameters.has("discard") ? parameters.real("discard") : (is_line ? 0.1 : 0);
  const auto wanted = static_cast<std::size_t>((1 - discard) * static_cast<double>(x.size()) + 1e-9);
  const std::size_t kept = std::clamp<std::size_t>(wanted, 1, x.size() - (is_line ? 1 : 0));
  const double d = is_line ? fit_line(x, kept) : fit_likelihood(x, kept);
  Result result = estimate_with_interval(context, d, x);
  if (result.interval) require_possible(context, result.interval->low);
  result.parameters.set("discard", discard);
  warn_of_ties(lists.size() - x.size(), result);
  return result;
}

}  // namespace

Method twonn_dimension() {
  return {
      .name = "twonn",
      .task = Task::dimension,
      .summary = "ratio of the distances to the two nearest neighbours",
      .citation = "Facco, d'Errico, Rodriguez and Laio 2017",
      .parameters =
          {choice_parameter("fit", {"line", "ml"}, "a line through the sorted ratios, or maximum likelihood"),
           real_parameter(
               "discard", {}, 0, 0.9,
               "share of largest ratios that the line drops (default 0.1) or ml censors (default 0)")},
      .needs = [](const Fields&) { return Needs{.k = 2}; },
      .run = estimate_twonn};
}

}  // namespace dimscope
