#pragma once

#include <cmath>
#include <vector>

namespace dimscope {

struct QuadratureNode {
  double position;
  double weight;
};

/// Nodes whose weights sum to 1, for expectations under a density with one peak near `centre`. They reach as
/// far as the density is above `cutoff` times that at the centre. If the density is smooth on the whole line,
/// the error falls exponentially with 1 / `step`.
template <class LogDensity>
std::vector<QuadratureNode> trapezoid_rule(const LogDensity& log_density, double centre, double step,
                                           double cutoff) {
  const double peak = log_density(centre);
  std::vector<QuadratureNode> nodes{{centre, 1}};
  double mass = 1;
  for (const double direction : {-step, step}) {
    for (int count = 1;; ++count) {
      const double position = centre + count * direction;
      const double weight = std::exp(log_density(position) - peak);
      if (weight < cutoff) break;
      nodes.push_back({position, weight});
      mass += weight;
    }
  }
  for (QuadratureNode& node : nodes) node.weight /= mass;
  return nodes;
}

}  // namespace dimscope
