// Prints DANCo's calibration table. To regenerate it, in about a minute:
//
//   cmake --build build/dev --target danco_table && build/dev/danco_table > src/dimension/danco_table.inc
//
// It draws neighbourhoods directly instead of whole clouds, so neither the number of points nor the dimension
// adds to the cost. Seen from a point in the ball, the volume shares of the nearest neighbours are uniform
// order statistics, and a neighbour at a given distance is uniform on the cap of that sphere that lies in the
// ball.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numbers>
#include <vector>

#include "core/random.hpp"
#include "dimension/danco_calibration.hpp"
#include "dimension/rank_likelihood.hpp"

namespace dimscope {
namespace {

/// Each is a distance from the ball's centre, standing for an equal share of its volume.
constexpr std::size_t kShells = 512;
constexpr std::size_t kPointsPerShell = 16;
/// Further neighbours would only refine means that have settled.
constexpr std::size_t kMostDirections = 32;

/// Marsaglia and Tsang 2000.
double draw_gamma(Random& random, double shape) {
  if (shape < 1) return draw_gamma(random, shape + 1) * std::pow(random.uniform(), 1 / shape);
  const double d = shape - 1.0 / 3;
  while (true) {
    const double x = random.normal();
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(random.uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return d * v;
  }
}

/// A distribution on an interval, kept in logarithms because its tail is far below the smallest double.
class LogDistribution {
 public:
  LogDistribution(double low, double high, std::size_t cells,
                  const std::function<double(double)>& log_density)
      : low_(low), step_((high - low) / static_cast<double>(cells)), logs_(cells + 1, -1e9) {
    double left = log_density(low);
    for (std::size_t cell = 1; cell <= cells; ++cell) {
      const double right = log_density(low + step_ * static_cast<double>(cell));
      const double rise = std::max(std::abs(right - left), 1e-12);
      const double mass = std::max(left, right) + std::log(-std::expm1(-rise) / rise);
      const double before = logs_[cell - 1];
      logs_[cell] = std::max(before, mass) + std::log1p(std::exp(-std::abs(before - mass)));
      left = right;
    }
    const double total = logs_.back();
    for (double& value : logs_) value -= total;
  }

  double log_share_below(double x) const {
    const double position = (x - low_) / step_;
    const std::size_t cell = std::min(static_cast<std::size_t>(position), logs_.size() - 2);
    return std::lerp(logs_[cell], logs_[cell + 1], position - static_cast<double>(cell));
  }

  double quantile(double log_share) const {
    const auto above = std::lower_bound(logs_.begin() + 1, logs_.end() - 1, log_share);
    const double fraction = (log_share - above[-1]) / (above[0] - above[-1]);
    return low_ + step_ * (static_cast<double>(above - logs_.begin() - 1) + fraction);
  }

 private:
  double low_;
  double step_;
  std::vector<double> logs_;
};

/// The cosines between uniform directions in `dimension` dimensions, by Bartlett's decomposition.
Matrix draw_cosines(Random& random, std::size_t dimension) {
  Matrix directions(kMostDirections, kMostDirections);
  for (std::size_t i = 0; i < kMostDirections; ++i) {
    std::generate_n(directions[i], std::min(i, dimension), [&] { return random.normal(); });
    if (i < dimension)
      directions[i][i] = std::sqrt(2 * draw_gamma(random, static_cast<double>(dimension - i) / 2));
    kernels::active().normalize(directions[i], kMostDirections);
  }
  Matrix cosines;
  lower_products(directions, cosines);
  return cosines;
}

/// The unit ball as seen from `radius` off its centre. Polar angles count from the way to the centre.
class View {
 public:
  View(double dimension, double radius, const LogDistribution& polar)
      : radius_(radius),
        polar_(polar),
        log_distance_(-50 / dimension, std::log1p(radius), 8192,
                      [&](double x) { return dimension * x + log_share_inside(std::exp(x)); }) {}

  double distance(double volume_share) const {
    return std::exp(log_distance_.quantile(std::log(volume_share)));
  }
  double draw_polar_angle(Random& random, double distance) const {
    return polar_.quantile(log_share_inside(distance) + std::log(random.uniform()));
  }

 private:
  double log_share_inside(double distance) const {
    const double cosine = (radius_ * radius_ + distance * distance - 1) / (2 * radius_ * distance);
    return polar_.log_share_below(std::acos(std::clamp(cosine, -1.0, 1.0)));
  }

  double radius_;
  const LogDistribution& polar_;
  LogDistribution log_distance_;
};

/// What the draws for one k, n and dimension add up to.
class Node {
 public:
  Node(double k, double depth) : k_(k), beyond_(std::expm1(depth * depth) * (k + 1)) {}

  /// `across` holds the cosines between the neighbours' directions across the way to the centre.
  void draw(const View& view, const Matrix& across, std::uint64_t point) {
    // Every node draws the same numbers as far as it can, which keeps the table smooth.
    Random random(1, point);
    Random ranks(2, point);
    const double inside = draw_gamma(ranks, k_ + 1);
    const double outer = inside / (inside + draw_gamma(ranks, beyond_));
    const double even = std::fmod((static_cast<double>(point) + 0.5) * std::numbers::phi, 1);
    likelihood_.add(std::log(view.distance(outer) / view.distance(-outer * std::expm1(std::log(even) / k_))),
                    1, static_cast<std::size_t>(k_) + 1);

    const std::size_t count = std::min(static_cast<std::size_t>(k_), kMostDirections);
    cosines_.reshape(count, count);
    std::array<double, kMostDirections> along{};
    std::array<double, kMostDirections> aside{};
    for (std::size_t i = 0; i < count; ++i) {
      const double angle = view.draw_polar_angle(random, view.distance(outer * random.uniform()));
      along[i] = std::cos(angle);
      aside[i] = std::sin(angle);
      for (std::size_t j = 0; j < i; ++j)
        cosines_[i][j] = along[i] * along[j] + aside[i] * aside[j] * across[i][j];
    }
    const AngleLaw law = fit_angles(cosines_);
    angles_.mean += law.mean / (kShells * kPointsPerShell);
    angles_.concentration += law.concentration / (kShells * kPointsPerShell);
  }

  std::array<double, 3> entry(double dimension) const {
    return {std::log(likelihood_.maximize(false) / dimension), angles_.mean,
            std::log(angles_.concentration / dimension)};
  }

 private:
  double k_;
  double beyond_;
  RankLikelihood likelihood_;
  AngleLaw angles_;
  Matrix cosines_;
};

/// The entries of one dimension, for every k and n.
std::vector<std::array<double, 3>> simulate(double dimension) {
  const LogDistribution polar(0, std::numbers::pi, 16384, [&](double angle) {
    return (dimension - 2) * std::log(std::max(std::sin(angle), 1e-9));
  });
  std::vector<Node> nodes;
  for (const double k : kDancoNeighbors) {
    for (const double depth : kDancoDepths) nodes.emplace_back(k, depth);
  }
  for (std::size_t shell = 0; shell < kShells; ++shell) {
    const View view(dimension, std::pow((static_cast<double>(shell) + 0.5) / kShells, 1 / dimension), polar);
    for (std::size_t point = shell * kPointsPerShell; point < (shell + 1) * kPointsPerShell; ++point) {
      Random random(0, point);
      const Matrix across = draw_cosines(random, static_cast<std::size_t>(dimension) - 1);
      for (Node& node : nodes) node.draw(view, across, point);
    }
  }
  std::vector<std::array<double, 3>> entries(nodes.size());
  std::ranges::transform(nodes, entries.begin(), [&](const Node& node) { return node.entry(dimension); });
  return entries;
}

void print_table() {
  std::vector<std::vector<std::array<double, 3>>> by_dimension(kDancoDimensions.size());
  Executor executor({});
  executor.for_each("simulating", by_dimension.size(), 1,
                    [&](std::size_t m) { by_dimension[m] = simulate(kDancoDimensions[m]); });
  std::printf("// Generated by tools/danco_table.cpp. Do not edit.\n");
  for (std::size_t node = 0; node < by_dimension[0].size(); ++node) {
    for (std::size_t m = 0; m < by_dimension.size(); ++m) {
      for (const double value : by_dimension[m][node]) std::printf("%ld,", std::lround(value / kDancoUnit));
      std::printf(m % 5 == 4 ? "\n" : " ");
    }
  }
}

}  // namespace
}  // namespace dimscope

int main() { dimscope::print_table(); }
