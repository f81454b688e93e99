#include "dimension/auto_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dimscope {
namespace {

#include "dimension/auto_weights.inc"

/// A layer holds the members' units in turn. Each unit's row holds its bias, then a weight for each input.
std::vector<double> apply_layer(std::span<const float> layer, std::size_t member,
                                const std::vector<double>& inputs) {
  std::span<const float> rows = layer.subspan(member * layer.size() / kMembers, layer.size() / kMembers);
  std::vector<double> outputs;
  for (; !rows.empty(); rows = rows.subspan(inputs.size() + 1))
    outputs.push_back(std::inner_product(inputs.begin(), inputs.end(), rows.begin() + 1, double{rows[0]}));
  return outputs;
}

std::vector<double> silu(std::vector<double> values) {
  for (double& value : values) value /= 1 + std::exp(-value);
  return values;
}

/// The radius of 20 neighbours, as a share of the data's, is about this to the power 1 / d.
double neighborhood_share(double population) { return std::min(1.0, kFirstRanks / population); }

}  // namespace

double plain_correction(double dimension, double population) {
  return std::pow(neighborhood_share(population), 3 / dimension);
}

double correction_bound(double dimension, double population) {
  return 2 * std::pow(neighborhood_share(population), 1 / (dimension + 2));
}

Guess corrected(const Features& features) {
  // The network never extrapolates: each input is held to the range that it was fitted on.
  std::vector<double> inputs = features.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = std::clamp<double>(inputs[i], kLowest.at(i), kHighest.at(i));
  double share = 0;
  double log_margin = 0;
  for (std::size_t member = 0; member < kMembers; ++member) {
    const std::vector<double> hidden =
        silu(apply_layer(kLayer2, member, silu(apply_layer(kLayer1, member, inputs))));
    const std::vector<double> outputs = apply_layer(kLayer3, member, hidden);
    share += std::tanh(outputs[0]) / kMembers;
    log_margin += outputs[1] / kMembers;
  }
  const double raw = std::exp(features.pooled);
  const double correction =
      plain_correction(raw, features.population) + share * correction_bound(raw, features.population);
  // A wider margin comes only from inputs unlike any that were fitted on.
  return {raw * std::exp(correction), std::min(std::exp(log_margin), 0.8)};
}

}  // namespace dimscope
