// Seen from one point, the masses of the balls that reach the other n - 1 points are independent and uniform.
// So the mass u within r_k is Beta(k, n - k), and the share of it within r_j is an independent Beta(j, k -
// j). Mass and radius are linked by a noncentral chi-square law that depends only on the point's distance
// from the origin. The expected L is therefore a triple integral of a smooth function, whatever n is.
#include "dimension/gaussian_log_ratio.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/special.hpp"

namespace dimscope {
namespace {

constexpr double kStep = 0.7;
constexpr double kCutoff = 1e-6;

double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// The radius of a ball round one point, as a function of the log-odds of its Gaussian mass.
class BallRadius {
 public:
  /// `shape` is d / 2, and `offset` half the point's squared distance from the origin.
  BallRadius(double shape, double offset, double least_odds, double most_odds)
      : shape_(shape), offset_(offset), log_factorial_(log_gamma(shape + 1)) {
    constexpr double kSpacing = 0.5;
    // Further out, 1 - mass has too few digits, and the curve is continued by its tangent.
    constexpr double kMostOdds = 18;
    // No ball holds more than its volume times the peak density, so this one holds too little.
    knots_.push_back(knot_at((log_factorial_ - softplus(-least_odds) - 1) / shape));
    while (knots_.back().odds < std::min(most_odds, kMostOdds)) {
      knots_.push_back(knot_at(knots_.back().log_area + kSpacing * knots_.back().slope));
    }
  }

  /// ln r, up to a constant, by cubic Hermite interpolation.
  double log_radius(double odds) const {
    const auto right = std::ranges::upper_bound(knots_, odds, {}, &Knot::odds);
    const Knot& left = *(right - 1);
    const double run = odds - left.odds;
    if (right == knots_.end()) return (left.log_area + run * left.slope) / 2;
    const double share = run / (right->odds - left.odds);
    const double secant = (right->log_area - left.log_area) / (right->odds - left.odds);
    const double bend = (1 - share) * (left.slope - secant) - share * (right->slope - secant);
    return (left.log_area + run * (secant + (1 - share) * bend)) / 2;
  }

 private:
  struct Knot {
    double odds;
    /// ln(r^2 / 2).
    double log_area;
    /// Its derivative by `odds`.
    double slope;
  };

  /// Sums the Poisson mixture of gamma distributions in an order that leaves every term positive.
  Knot knot_at(double log_area) const {
    const double area = std::exp(log_area);
    double gamma_term = 1;
    double poisson_term = 1;
    double poisson_sum = 1;
    double mass = 1;
    double density = shape_;
    for (int term = 1; gamma_term * poisson_sum > 1e-16 * mass; ++term) {
      gamma_term *= area / (shape_ + term);
      poisson_term *= offset_ / term;
      poisson_sum += poisson_term;
      mass += gamma_term * poisson_sum;
      density += gamma_term * poisson_term * (shape_ + term);
    }
    const double log_mass = std::log(mass) + shape_ * log_area - area - offset_ - log_factorial_;
    const double outside = -std::expm1(log_mass);
    return {log_mass - std::log(outside), log_area, outside * mass / density};
  }

  double shape_;
  double offset_;
  double log_factorial_;
  std::vector<Knot> knots_;
};

/// One mass of the outer ball, with the masses that the inner ball may then have; all as log-odds.
struct OuterBall {
  QuadratureNode outer;
  std::vector<QuadratureNode> inner;
};

std::vector<OuterBall> ball_masses(double n, Ranks ranks) {
  const auto k = static_cast<double>(ranks.k);
  const auto log_density = [&](double odds) { return -k * softplus(-odds) - (n - k) * softplus(odds); };
  const double step = kStep * std::sqrt(1 / k + 1 / (n - k));
  const std::vector<QuadratureNode> limit = limit_rule(ranks, kStep, kCutoff);
  std::vector<OuterBall> balls;
  for (const QuadratureNode& outer : trapezoid_rule(log_density, std::log(k / (n - k)), step, kCutoff)) {
    balls.push_back({outer, limit});
    for (QuadratureNode& inner : balls.back().inner) {
      const double log_share = -std::exp(-inner.position);
      inner.position =
          outer.position + log_share - std::log1p(-std::exp(outer.position) * std::expm1(log_share));
    }
  }
  return balls;
}

}  // namespace

double gaussian_log_ratio(double n, std::size_t dimension, Ranks ranks) {
  const std::vector<OuterBall> balls = ball_masses(n, ranks);
  double least_odds = balls[0].outer.position;
  double most_odds = least_odds;
  for (const OuterBall& ball : balls) {
    least_odds = std::min(least_odds, std::ranges::min(ball.inner, {}, &QuadratureNode::position).position);
    most_odds = std::max(most_odds, ball.outer.position);
  }

  const double shape = static_cast<double>(dimension) / 2;
  const auto log_density = [&](double log_offset) { return shape * log_offset - std::exp(log_offset); };
  const double step = kStep / std::sqrt(std::max(1.0, shape));
  double expected = 0;
  for (const auto& [log_offset, weight] : trapezoid_rule(log_density, std::log(shape), step, kCutoff)) {
    const BallRadius radius(shape, std::exp(log_offset), least_odds, most_odds);
    for (const auto& [outer, inners] : balls) {
      const double further = radius.log_radius(outer.position);
      for (const QuadratureNode& inner : inners) {
        expected -=
            weight * outer.weight * inner.weight * std::log(further - radius.log_radius(inner.position));
      }
    }
  }
  return expected;
}

}  // namespace dimscope
