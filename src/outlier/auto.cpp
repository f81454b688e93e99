// The default score; docs/outliers.md gives the reasons. A row is as outlying as the worst of three views of
// it: its distance to its nearest rows, DAO over a quarter of the data, and a whitened distance.
#include <algorithm>
#include <cmath>
#include <optional>

#include "core/declare.hpp"
#include "core/message.hpp"
#include "core/statistics.hpp"
#include "outlier/cut.hpp"
#include "outlier/landmarks.hpp"
#include "outlier/whitened.hpp"
#include "outlier/wide_dao.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kLandmarks = 256;
/// How closely the soft maximum of the views follows the largest.
constexpr double kSharpness = 2;

/// For each view, the logarithm of its measure of each row.
using Views = std::vector<std::vector<double>>;

/// Turns a view into standard scores.
struct Standard {
  double centre = 0;
  double spread = 1;

  explicit Standard(const std::vector<double>& typical) : centre(median(typical)) {
    constexpr double kNormalMiddleHalf = 1.349;
    // On a grid most rows measure the same.
    constexpr double kLeastSpread = 0.01;
    // What one row in fifty reaches is at most this unusual, so a separate minority cannot bury single rows.
    constexpr double kTailScore = 2.5;
    constexpr double kLeastTailRows = 5;
    const double tail = std::clamp(1 - kLeastTailRows / static_cast<double>(typical.size()), 0.5, 0.98);
    spread = std::max({(quantile(typical, 0.75) - quantile(typical, 0.25)) / kNormalMiddleHalf,
                       (quantile(typical, tail) - centre) / kTailScore, kLeastSpread});
  }
};

/// The points that the targets are or coincide with, or `Context::kNewRow`.
std::vector<Id> coinciding_points(const Context& context, std::size_t k) {
  const NeighborView lists = context.targets(k);
  std::vector<Id> points(lists.size());
  for (std::size_t target = 0; target < points.size(); ++target) {
    points[target] = lists.distances(target)[0] == 0 ? lists.ids(target)[0] : context.point_of(target);
  }
  return points;
}

double log_mean(std::span<const double> distances) { return std::log(mean(distances)); }

/// The near view of the targets. A new row that equals a point gets that point's.
std::vector<double> near_view(const Context& context, std::span<const Id> points, std::size_t k) {
  std::vector<Id> known;
  if (context.has_new_rows()) {
    std::ranges::copy_if(points, std::back_inserter(known),
                         [](Id point) { return point != Context::kNewRow; });
    std::ranges::sort(known);
    known.erase(std::unique(known.begin(), known.end()), known.end());
  }
  const Context fitted = context.covering(std::move(known), k);
  const NeighborView own = context.targets(k);
  const NeighborView theirs = fitted.targets(k);
  std::vector<double> view(points.size());
  context.executor().for_each("scoring rows", view.size(), grain_for(k), [&](std::size_t target) {
    const Id point = points[target];
    view[target] = log_mean(point == Context::kNewRow ? own.distances(target)
                                                      : theirs.distances(fitted.target_of(point)));
  });
  return view;
}

/// The views and their standards, fitted to the typical points.
class Model {
 public:
  Model(const Context& context, std::size_t k) {
    Executor& executor = context.executor();
    const RowSet points = context.points().head(typical_count(context));
    std::vector<Id> by_density = first_ids(points.size());
    const NeighborView lists = context.covering(by_density, k).targets(k);
    std::vector<double> near(points.size());
    for (std::size_t point = 0; point < near.size(); ++point) near[point] = log_mean(lists.distances(point));
    std::ranges::stable_sort(by_density, {}, [&](Id point) { return near[point]; });
    const std::vector<Id> landmarks = spread_over(by_density, kLandmarks);

    WideDao::Measures wide =
        wide_.emplace(*points.space, rows_at(points, landmarks), executor).measure(points, executor);
    whitened_ = WhitenedDistance::fit(points, landmarks, std::move(wide.log_radius), executor);
    typical_ = {std::move(near), std::move(wide.log_dao)};
    if (whitened_) typical_.push_back(whitened_->measure(points, executor));
    for (const std::vector<double>& view : typical_) standards_.emplace_back(view);
  }

  const Views& typical() const { return typical_; }

  Views measure(const RowSet& rows, std::vector<double> near, Executor& executor) const {
    Views views{std::move(near), wide_->measure(rows, executor).log_dao};
    if (whitened_) views.push_back(whitened_->measure(rows, executor));
    return views;
  }

  /// The soft maximum of 0 and the standard scores of a row.
  double combine(const Views& views, std::size_t row) const {
    const auto standard = [&](std::size_t view) {
      return (views[view][row] - standards_[view].centre) / standards_[view].spread;
    };
    double largest = 0;
    for (std::size_t view = 0; view < views.size(); ++view) largest = std::max(largest, standard(view));
    double sum = std::exp(-kSharpness * largest);
    for (std::size_t view = 0; view < views.size(); ++view)
      sum += std::exp(kSharpness * (standard(view) - largest));
    return largest + std::log(sum) / kSharpness;
  }

 private:
  std::optional<WideDao> wide_;
  std::optional<WhitenedDistance> whitened_;
  Views typical_;
  std::vector<Standard> standards_;
};

/// The views read distinct rows only. Copies are density: `k` more of them halve a score.
double discounted(double evidence, Id copies, std::size_t k) {
  return (1 + evidence) * static_cast<double>(k) / static_cast<double>(k + copies - 1);
}

Result score_auto(const Context& context, const Fields& parameters) {
  if (!context.has_points()) {
    fail(
        "it needs the points in memory, not only their neighbours; pass the points, with the graph beside "
        "them, or use method=dao");
  }
  Executor& executor = context.executor();
  const std::size_t k = parameters.count("k");
  const std::span<const Id> copies = context.copies();
  const Model model(context, k);
  const std::vector<Id> points = coinciding_points(context, k);
  const bool is_measured = !context.has_new_rows() && typical_count(context) == context.size();
  const Views views = is_measured
                          ? model.typical()
                          : model.measure(context.target_points(), near_view(context, points, k), executor);

  Result result;
  result.values.resize(points.size());
  executor.for_each("scoring rows", points.size(), grain_for(64), [&](std::size_t target) {
    const Id point = points[target];
    result.values[target] =
        discounted(model.combine(views, target), point == Context::kNewRow ? 1 : copies[point], k);
  });
  result.details.set("whitened", views.size() > 2);
  if (parameters.flag("cut")) {
    std::vector<double> typical(typical_count(context));
    for (std::size_t point = 0; point < typical.size(); ++point) {
      typical[point] = discounted(model.combine(model.typical(), point), 1, k);
    }
    add_cut(context, std::move(typical), ScoreScale::logarithm, result);
  }
  return result;
}

}  // namespace

Method auto_outliers() {
  return {.name = "auto",
          .task = Task::outliers,
          .summary = "The worst of three views: the nearest rows, a wide DAO and a whitened distance",
          .citation = "This library, on Anderberg et al. 2024",
          .parameters = {neighbors_parameter("k", 10, 1, "neighbours per row"), cut_parameter()},
          .needs = [](const Fields& parameters) { return Needs{.k = parameters.count("k")}; },
          .run = score_auto};
}

}  // namespace dimscope
