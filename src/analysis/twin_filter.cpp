#include "analysis/twin_filter.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/message.hpp"
#include "graph/twins.hpp"

namespace dimscope {
namespace {

/// The round-off of a point whose every coordinate is as large as the largest usually is.
double generous_round_off(const Summary& data) {
  const auto columns = static_cast<double>(data.columns);
  if (data.geometry.metric == Metric::hamming) return 0;
  return kTwinRoundOff * data.magnitude *
         (data.geometry.metric == Metric::manhattan ? columns : std::sqrt(columns));
}

}  // namespace

NeighborTable TwinFilter::search(const ListRequest& request, Executor& executor) {
  // Among a share of the points, few still have their twins.
  if (request.queries == summary().points || request.share < 1) return source_.search(request, executor);
  if (!twins_) {
    NeighborTable plain = source_.search(request, executor);
    twins_ = look_for_twins(plain.view(), executor);
    if (twins_->gap == 0) return plain;
  }
  if (twins_->gap == 0) return source_.search(request, executor);

  NeighborTable table = allocate_table(request.queries, request.k, executor.execution());
  for (const std::size_t depth : {request.k + request.k / 2 + 8, 4 * request.k + 2 * kTwinDepth}) {
    const ListRequest deeper{std::min(depth, summary().available_k), request.queries};
    if (thin(source_.search(deeper, executor).view(), table)) break;
  }
  return table;
}

TwinFilter::Twins TwinFilter::look_for_twins(const NeighborView& lists, Executor& executor) {
  // Under a large offset every query is a suspect, and the first few tell as much as all.
  constexpr std::size_t kEnoughSuspects = 256;
  const double round_off = generous_round_off(summary());
  std::size_t queries = 0;
  for (std::size_t list = 0, suspects = 0; list < lists.size() && suspects < kEnoughSuspects; ++list) {
    if (lists.distances(list)[0] > round_off) continue;
    queries = list + 1;
    ++suspects;
  }
  if (queries == 0 || summary().available_k < kTwinDepth) return {};

  const NeighborTable table = source_.search({kTwinDepth, queries}, executor);
  const NeighborView deep = table.view();
  // The number of points may be an estimate, which must not show in a result.
  const auto rows = static_cast<double>(summary().rows);
  Twins twins;
  std::vector<Neighbor> neighbors(kTwinDepth);
  for (std::size_t list = 0; list < queries; ++list) {
    for (std::size_t rank = 0; rank < kTwinDepth; ++rank)
      neighbors[rank].distance = deep.distances(list)[rank];
    const std::size_t count = count_twins(neighbors, round_off, rows);
    if (count == 0) continue;
    twins.gap = std::max(twins.gap, 2 * neighbors[count - 1].distance);
    twins.share += 1 / static_cast<double>(queries);
  }
  // A neighbour is no more likely to be a twin than a query is.
  constexpr std::size_t kSteps = 16;
  double close = 0;
  for (std::size_t list = 0; list < queries; ++list) {
    const auto distances = deep.distances(list);
    for (std::size_t rank = 1; rank <= kSteps; ++rank)
      close += distances[rank] - distances[rank - 1] <= twins.gap ? 1 : 0;
  }
  twins.has_ties = close / static_cast<double>(kSteps * queries) > twins.share + 0.05;
  return twins;
}

bool TwinFilter::thin(const NeighborView& deeper, NeighborTable& table) const {
  const Twins twins = twins_.value_or(Twins());
  bool is_enough = true;
  std::vector<Neighbor> kept;
  for (std::size_t list = 0; list < deeper.size(); ++list) {
    const auto distances = deeper.distances(list);
    const auto keep_beyond = [&](double gap) {
      kept.clear();
      for (std::size_t rank = 0; rank < deeper.k() && kept.size() < table.k; ++rank) {
        const double previous = kept.empty() || twins.has_ties ? 0 : kept.back().distance;
        if (distances[rank] - previous > gap) kept.push_back({distances[rank], deeper.ids(list)[rank]});
      }
    };
    keep_beyond(twins.gap);
    if (kept.size() < table.k) {
      is_enough = false;
      keep_beyond(-1);
    }
    store_list(kept, list, table);
  }
  return is_enough;
}

bool TwinFilter::merge_twins(const NeighborView& lists, Executor& executor) {
  return lists.size() == summary().points && source_.merge_twins(lists, executor);
}

void TwinFilter::describe(Result& result) const {
  if (!twins_ || twins_->gap == 0 || !result.details.has("n_queries")) return;
  result.warnings.push_back(
      {"near_copies", message("about ", std::round(1e4 * twins_->share) / 100,
                              "% of the rows equal another up to round-off; the sample's neighbours count "
                              "such rows as one, but the number of distinct rows does not")});
}

}  // namespace dimscope
