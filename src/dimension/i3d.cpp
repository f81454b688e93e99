// Macocco, Glielmo, Grilli and Laio 2023: on a lattice, a point within t_2 steps of a centre is within t_1
// with chance V(t_1) / V(t_2). Copies of a row all count. Unless a radius is given, the centre's own site is
// left out of both balls, so that full grids, de-duplicated data and repeated records give the right answer.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/declare.hpp"
#include "core/message.hpp"
#include "core/option_names.hpp"
#include "core/special.hpp"
#include "core/statistics.hpp"
#include "dimension/ball_counts.hpp"
#include "dimension/estimate.hpp"
#include "dimension/lattice.hpp"
#include "search/search.hpp"

namespace dimscope {
namespace {

constexpr double kLargestDimension = 1000;

/// One centre's radii, in steps, the rows within them, and the number of rows that the centre stands for.
struct Shells {
  BallPair radii;
  BallPair counts;
  double weight = 1;
};

/// The points under a metric that counts lattice steps: Manhattan takes the place of the default one.
RowSet lattice_points(const Context& context, std::optional<Space>& manhattan) {
  const RowSet points = context.points();
  Geometry geometry = context.summary().geometry;
  if (geometry.metric == Metric::cosine || geometry.metric == Metric::chebyshev) {
    fail("it counts steps along a lattice, which the ", metric_name(geometry.metric), " metric does not");
  }
  if (geometry.metric != Metric::euclidean) return points;
  geometry.metric = Metric::manhattan;
  return {&manhattan.emplace(points.space->points(), geometry, context.executor()), points.rows};
}

/// The outer ball is the last shell within k neighbours. The inner one holds about a fifth as many, the share
/// that gives the least variance. Both are medians over some centres, unless each centre has its own.
std::vector<BallPair> choose_radii(const RowSet& centres, const RowSet& points, double step,
                                   const Fields& parameters, Executor& executor) {
  constexpr std::size_t kProbes = 256;
  if (parameters.has("radius")) {
    const auto outer = static_cast<double>(parameters.count("radius"));
    const double inner = parameters.has("inner_radius")
                             ? static_cast<double>(parameters.count("inner_radius"))
                             : std::nearbyint(outer / 2);
    return std::vector(centres.size(), BallPair{inner, outer});
  }
  const bool is_adaptive = parameters.flag("adaptive");
  const std::size_t k = parameters.count("k");
  const NeighborTable table =
      nearest({is_adaptive ? centres : centres.head(std::min(kProbes, centres.size())), points}, k, executor);
  const auto steps_to = [&](std::size_t rank) {
    std::vector<double> steps(table.size);
    for (std::size_t list = 0; list < table.size; ++list)
      steps[list] = std::round(table.view().distances(list)[rank - 1] / step);
    return steps;
  };
  const std::vector<double> outer = steps_to(k);
  const double typical_outer = std::max(2.0, std::floor(median(outer)));
  const double typical_inner = std::clamp(std::floor(median(steps_to((k + 4) / 5))), 1.0, typical_outer - 1);
  std::vector radii(centres.size(), BallPair{typical_inner, typical_outer});
  for (std::size_t centre = 0; is_adaptive && centre < radii.size(); ++centre) {
    const double own = std::max(2.0, outer[centre] - 1);
    radii[centre] = {std::clamp(std::round(own * typical_inner / typical_outer), 1.0, own - 1), own};
  }
  return radii;
}

/// Each centre's term of the derivative of the binomial log-likelihood.
std::vector<double> scores(std::span<const Shells> shells, double dimension, bool has_own_site) {
  constexpr double kNudge = 1e-5;
  const double largest =
      std::ranges::max(shells, {}, [](const Shells& each) { return each.radii.outer; }).radii.outer;
  const LatticeVolumes below(dimension * (1 - kNudge), largest);
  const LatticeVolumes above(dimension * (1 + kNudge), largest);
  const auto log_chance = [&](const LatticeVolumes& volumes, const BallPair& radii) {
    const auto log_sites = [&](double radius) {
      const double all = volumes.log_volume(radius);
      return has_own_site ? all : all + std::log(-std::expm1(-all));
    };
    return log_sites(radii.inner) - log_sites(radii.outer);
  };
  std::vector<double> terms(shells.size());
  BallPair radii;
  double chance = 0;
  double weight = 0;
  for (std::size_t centre = 0; centre < shells.size(); ++centre) {
    const Shells& own = shells[centre];
    if (own.radii.inner != radii.inner || own.radii.outer != radii.outer) {
      radii = own.radii;
      const double low = log_chance(below, radii);
      const double high = log_chance(above, radii);
      chance = std::exp((low + high) / 2);
      weight = (high - low) / (2 * kNudge * dimension * (1 - chance));
    }
    terms[centre] = own.weight * weight * (own.counts.inner - chance * own.counts.outer);
  }
  return terms;
}

Result fit(const Context& context, std::span<const Shells> shells, bool has_own_site) {
  const auto score = [&](double d) { return mean(scores(shells, d, has_own_site)); };
  const double d = std::exp(
      find_root([&](double log_d) { return score(std::exp(log_d)); }, -7, std::log(kLargestDimension)));
  const double information = (score(0.999 * d) - score(1.001 * d)) / (0.002 * d);
  std::vector<double> influences = scores(shells, d, has_own_site);
  for (double& influence : influences) influence /= information;
  const bool is_inside = d > 0.001 && d < 0.999 * kLargestDimension;
  return estimate_with_interval(context, is_inside ? d : NAN, influences);
}

Result estimate_i3d(const Context& context, const Fields& parameters) {
  std::optional<Space> manhattan;
  const RowSet points = lattice_points(context, manhattan);
  const double step = lattice_step(points);
  if (std::isnan(step))
    fail("it needs whole numbers, or multiples of one step, and this data is not on such a lattice");
  // Manhattan searches are slower than Euclidean ones, and each centre gives many trials.
  const std::size_t sample = context.sample_size();
  const RowSet centres = points.head(
      sample == points.size() ? sample : std::min(sample, std::max<std::size_t>(1000, sample / 10)));
  const std::vector<BallPair> radii = choose_radii(centres, points, step, parameters, context.executor());

  std::vector<BallPair> reach(radii.size());
  std::ranges::transform(radii, reach.begin(), [&](const BallPair& own) {
    return BallPair{(own.inner + 0.5) * step, (own.outer + 0.5) * step};
  });
  const std::span<const Id> copies = context.copies();
  const std::vector<BallPair> counts = count_in_balls(centres, reach, points, copies, context.executor());
  const bool has_own_site = parameters.has("radius");
  std::vector<Shells> shells(centres.size());
  double successes = 0;
  for (std::size_t centre = 0; centre < shells.size(); ++centre) {
    const double at_site = has_own_site ? copies[centre] - 1 : 0;
    shells[centre] = {radii[centre],
                      {counts[centre].inner + at_site, counts[centre].outer + at_site},
                      static_cast<double>(copies[centre])};
    successes += shells[centre].counts.inner;
  }
  if (successes == 0) fail("no two rows are within the inner radius; use a larger radius or k");

  Result result = fit(context, shells, has_own_site);
  result.details.set("step", step);
  if (!parameters.flag("adaptive"))
    result.details.set("radii", std::vector{radii[0].inner * step, radii[0].outer * step});
  note_own_sample(context, centres.size(), "each searched against all", result);
  return result;
}

Needs i3d_needs(const Fields& parameters) {
  if (parameters.has("radius") && parameters.flag("adaptive"))
    fail("give either a radius or adaptive, not both");
  if (parameters.has("inner_radius") &&
      (!parameters.has("radius") || parameters.count("inner_radius") >= parameters.count("radius"))) {
    fail("inner_radius needs a larger radius beside it");
  }
  return {.points = true};
}

}  // namespace

Method i3d_dimension() {
  return {
      .name = "i3d",
      .task = Task::dimension,
      .summary = "counts in two lattice balls, for integer or rounded data",
      .citation = "Macocco, Glielmo, Grilli and Laio 2023",
      .parameters =
          {neighbors_parameter("k", 20, 1, "neighbours that the outer ball typically holds"),
           integer_parameter("radius", {}, 1, kNoLimit, "outer radius in lattice steps, in place of k"),
           integer_parameter("inner_radius", {}, 0, kNoLimit, "inner radius (default: half of radius)"),
           flag_parameter("adaptive", false, "give each point the radii that its own k neighbours reach")},
      .needs = i3d_needs,
      .run = estimate_i3d};
}

}  // namespace dimscope
