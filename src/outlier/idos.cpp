// Von Bruenken, Houle and Zimek 2015: the mean of LID(q) / LID(o) over the neighbours o of q.
#include <cmath>

#include "outlier/cut.hpp"
#include "outlier/lids.hpp"

namespace dimscope {
namespace {

std::vector<double> score_idos(const Context& context, const Fields& parameters) {
  const std::size_t k = parameters.count("k");
  const Balls balls(context, k);
  const Context around = lid_score_surroundings(context, parameters);
  const std::vector<double> own = chosen_lids(context, parameters);
  const PointValues lids =
      usable_lids(around, context.has_new_rows() ? chosen_lids(around, parameters) : own, parameters);
  const PointValues radii = distinct_radii(around, k);

  return balls.ratios([&](std::size_t target, double radius) {
    return balls.mean(target, [&](Id point, double /*distance*/) {
      // A row so far away that its distances all tie has no LID. That of a far row grows with its radius.
      return std::isfinite(own[target]) ? own[target] / lids[point] : radius / radii[point];
    });
  });
}

}  // namespace

Method idos_outliers() {
  return {.name = "idos",
          .task = Task::outliers,
          .summary = "A row's local dimension over those of its neighbours",
          .citation = "von Bruenken, Houle and Zimek 2015",
          .parameters = lid_score_parameters(),
          .needs = lid_score_needs,
          .run = run_score<score_idos, ScoreScale::ratio>};
}

}  // namespace dimscope
