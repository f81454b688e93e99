// Breunig, Kriegel, Ng and Sander 2000: the mean of reach(q) / reach(o) over the neighbours o of q, where
// reach(q) is the mean of max(w(o), distance(q, o)) and w is the distance to the k-th neighbour.
// A neighbourhood has exactly k rows, as in scikit-learn; the paper adds those that tie with the k-th.
#include "outlier/balls.hpp"
#include "outlier/cut.hpp"

namespace dimscope {
namespace {

/// The reach of each target of `around`, among distinct rows.
PointValues distinct_reaches(const Context& around, std::size_t k) {
  const Balls balls(around, k);
  const NeighborView& lists = balls.lists();
  const PointValues radii = distinct_radii(around.around(lists, k), k);
  return {around, balls.map([&](std::size_t target) {
            double sum = 0;
            for (std::size_t i = 0; i < k; ++i) {
              sum += std::max(radii[lists.ids(target)[i]], lists.distances(target)[i]);
            }
            return sum / static_cast<double>(k);
          })};
}

std::vector<double> score_lof(const Context& context, const Fields& parameters) {
  const std::size_t k = parameters.count("k");
  const Balls balls(context, k);
  const Context around = context.around(balls.lists(), k);
  const PointValues reaches = distinct_reaches(around, k);
  const Balls theirs(around, k);
  const PointValues radii{around, theirs.map([&](std::size_t target) { return theirs.radius(target); })};
  return balls.ratios([&](std::size_t target, double /*radius*/) {
    const double reach =
        balls.mean(target, [&](Id point, double distance) { return std::max(radii[point], distance); });
    return balls.mean(target, [&](Id point, double /*distance*/) { return reach / reaches[point]; });
  });
}

}  // namespace

Method lof_outliers() {
  return {.name = "lof",
          .task = Task::outliers,
          .summary = "The local outlier factor: the density of a row's neighbours over its own",
          .citation = "Breunig, Kriegel, Ng and Sander 2000",
          .parameters = {score_neighbors_parameter(), cut_parameter()},
          .needs = [](const Fields& parameters) { return Needs{.k = parameters.count("k")}; },
          .run = run_score<score_lof, ScoreScale::ratio>};
}

}  // namespace dimscope
