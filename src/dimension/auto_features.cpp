#include "dimension/auto_features.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/special.hpp"
#include "core/statistics.hpp"
#include "scale/curve.hpp"

namespace dimscope {
namespace {

using Column = std::vector<double>;

/// The ranks at which the bands of steps start and end.
constexpr std::array<std::size_t, 7> kBandEdges{1, 2, 3, 5, 8, 13, kFirstRanks};
constexpr std::size_t kBands = kBandEdges.size() - 1;
constexpr std::size_t kInnerBands = 3;

/// Keeps ties from making a logarithm infinite.
double bounded_log(double ratio) { return std::log(std::clamp(ratio, 0.02, 50.0)); }

/// Per list, the mean of i ln(r_{i+1} / r_i) over some ranks i, which in the limit is a Gamma variable with
/// mean 1 / d.
struct Steps {
  std::array<Column, kBands> band;
  Column inner;
  Column outer;
  Column all;
};

Column pool_bands(const Steps& steps, std::size_t first, std::size_t end) {
  Column pooled(steps.band[0].size());
  for (std::size_t band = first; band < end; ++band) {
    const double share = static_cast<double>(kBandEdges[band + 1] - kBandEdges[band]) /
                         static_cast<double>(kBandEdges[end] - kBandEdges[first]);
    for (std::size_t list = 0; list < pooled.size(); ++list) pooled[list] += share * steps.band[band][list];
  }
  return pooled;
}

Steps measure_steps(const NeighborView& lists) {
  Steps steps;
  for (std::size_t band = 0; band < kBands; ++band) {
    steps.band[band].resize(lists.size());
    for (std::size_t list = 0; list < lists.size(); ++list) {
      const auto r = lists.distances(list);
      double sum = 0;
      for (std::size_t i = kBandEdges[band]; i < kBandEdges[band + 1]; ++i)
        sum += static_cast<double>(i) * std::log(r[i] / r[i - 1]);
      steps.band[band][list] = sum / static_cast<double>(kBandEdges[band + 1] - kBandEdges[band]);
    }
  }
  steps.inner = pool_bands(steps, 0, kInnerBands);
  steps.outer = pool_bands(steps, kInnerBands, kBands);
  steps.all = pool_bands(steps, 0, kBands);
  return steps;
}

Column logs_over(Column values, double unit) {
  for (double& value : values) value = bounded_log(value / unit);
  return values;
}

/// d ln r at one rank, from its median: the log volume that holds that many points.
Column log_volumes(const NeighborView& lists, std::size_t rank, double dimension) {
  Column volumes(lists.size());
  for (std::size_t list = 0; list < lists.size(); ++list) volumes[list] = lists.distances(list)[rank - 1];
  const double typical = median(volumes);
  for (double& volume : volumes) volume = dimension * std::log(volume / typical);
  return volumes;
}

/// The mean of `values` over the shares [from, to) of their order. Edges count in part, so it has no jumps.
double mean_between(const Column& values, double from, double to) {
  const auto size = static_cast<double>(values.size());
  double sum = 0;
  for (auto i = static_cast<std::size_t>(from * size); static_cast<double>(i) < to * size; ++i)
    sum += values[i] *
           (std::min(static_cast<double>(i + 1), to * size) - std::max(static_cast<double>(i), from * size));
  return sum / ((to - from) * size);
}

constexpr std::array kSlices{0.0, 0.03, 0.12, 0.35, 0.65, 0.88, 0.97, 1.0};

/// The shape of a distribution, as the means of slices of it.
void add_shape(Column values, Column& features) {
  std::ranges::sort(values);
  const double middle = mean_between(values, 0.35, 0.65);
  for (std::size_t slice = 0; slice + 1 < kSlices.size(); ++slice) {
    if (slice != 3)
      features.push_back(std::asinh(mean_between(values, kSlices[slice], kSlices[slice + 1]) - middle));
  }
}

/// How the steps differ between dense and sparse places.
void add_by_density(const Steps& steps, const Column& volumes, double dimension, Column& features) {
  std::vector<std::pair<double, double>> ordered(volumes.size());
  for (const Column* column : {&steps.inner, &steps.outer}) {
    for (std::size_t list = 0; list < volumes.size(); ++list)
      ordered[list] = {volumes[list], (*column)[list]};
    std::ranges::sort(ordered);
    Column values(ordered.size());
    std::ranges::transform(ordered, values.begin(), [](const auto& pair) { return pair.second; });
    for (const auto& [from, to] : {std::pair{0.0, 0.1}, {0.1, 0.35}, {0.65, 0.9}, {0.9, 1.0}})
      features.push_back(bounded_log(dimension * mean_between(values, from, to)));
  }
}

double covariance(const Column& a, const Column& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size()) -
         mean(a) * mean(b);
}

}  // namespace

Features distance_features(const NeighborView& lists) {
  const Steps steps = measure_steps(lists);
  const double unit = mean(steps.all);
  const Column log_all = logs_over(steps.all, unit);
  constexpr double kSteps = kFirstRanks - 1;
  Features features;
  features.pooled = digamma(kSteps) - std::log(kSteps * unit) - mean(log_all);
  const double dimension = std::exp(features.pooled);

  Column& out = features.of_distances;
  for (const Column& band : steps.band) out.push_back(bounded_log(dimension * mean(band)));
  const Column log_inner = logs_over(steps.inner, 1 / dimension);
  const Column log_outer = logs_over(steps.outer, 1 / dimension);
  out.push_back(mean(logs_over(steps.band[0], 1 / dimension)));
  out.push_back(mean(log_inner));
  out.push_back(mean(log_outer));
  out.push_back(std::asinh(20 * covariance(log_inner, log_outer)));
  add_shape(log_all, out);
  const Column volumes = log_volumes(lists, kFirstRanks, dimension);
  add_shape(volumes, out);
  add_shape(log_volumes(lists, 1, dimension), out);
  add_shape(log_volumes(lists, 4, dimension), out);
  add_by_density(steps, volumes, dimension, out);
  return features;
}

std::vector<double> link_features(const NeighborView& lists, double pooled) {
  const std::size_t n = lists.size();
  const auto size = static_cast<double>(n);
  const Column volumes = log_volumes(lists, kFirstRanks, std::exp(pooled));
  Column out;
  // In-degrees and density differences.
  for (const std::size_t k : {1, 5, 20}) {
    Column degree(n);
    double drop = 0;
    double square = 0;
    for (std::size_t p = 0; p < n; ++p) {
      for (const Id id : lists.ids(p).first(k)) {
        degree[id] += 1.0 / k;
        const double difference = std::asinh(volumes[p] - volumes[id]);
        drop += difference;
        square += difference * difference;
      }
    }
    double root = 0;
    for (const double each : degree) root += std::sqrt(each);
    out.push_back(bounded_log(standard_deviation(degree)));
    out.push_back(root / size);
    out.push_back(std::asinh(10 * drop / size / k));
    out.push_back(bounded_log(std::sqrt(square / size / k)));
  }
  // Triangles with the neighbours at some ranks.
  std::vector<std::uint8_t> rank_of(n);
  constexpr std::array<std::size_t, 4> kRanks{1, 3, 8, 20};
  std::array<std::array<double, 10>, 4> sums{};
  const std::size_t used = std::min<std::size_t>(n, 5000);
  for (std::size_t p = 0; p < used; ++p) {
    const auto ids = lists.ids(p);
    const auto r = lists.distances(p);
    for (std::size_t i = 0; i < ids.size(); ++i) rank_of[ids[i]] = i + 1;
    for (std::size_t w = 0; w < kRanks.size(); ++w) {
      const std::size_t rank = kRanks[w];
      const auto theirs = lists.ids(ids[rank - 1]);
      const auto far = lists.distances(ids[rank - 1]);
      for (std::size_t i = 0; i < theirs.size(); ++i) {
        if (theirs[i] == static_cast<Id>(p)) {
          sums[w][0] += i < rank;
          sums[w][6] += std::log(21.0 / (i + 1));
        }
        const std::size_t shared = rank_of[theirs[i]];
        if (shared == 0) continue;
        const double a = r[shared - 1] / r[rank - 1];
        const double b = far[i] / r[rank - 1];
        const double cosine = std::clamp((1 + a * a - b * b) / (2 * a), -1.0, 1.0);
        sums[w][1] += 1;
        sums[w][2] += cosine;
        sums[w][3] += cosine * cosine;
        if (shared <= 3) {
          sums[w][4] += 1;
          sums[w][5] += cosine * cosine;
          sums[w][7] += cosine;
          sums[w][8] += std::pow(cosine * cosine, 32);
        }
      }
    }
    for (const Id id : ids) rank_of[id] = 0;
  }
  for (const auto& s : sums) {
    out.push_back(s[0] / used);
    out.push_back(s[6] / used);
    out.push_back(std::log((s[1] + 1) / used / 20));
    out.push_back(s[2] / (s[1] + 1));
    out.push_back(std::log((s[3] + 0.1) / (s[1] + 1)));
    out.push_back(std::log((s[4] + 1) / used / 3));
    out.push_back(std::log((s[5] + 0.1) / (s[4] + 1)));
    out.push_back(s[7] / (s[4] + 1));
    out.push_back(std::sqrt(s[8] / (s[4] + 1)));
  }
  return out;
}

}  // namespace dimscope
