// Neighbour arrays made by another tool.
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/message.hpp"
#include "graph/graph_data.hpp"
#include "search/search.hpp"

namespace dimscope {
namespace {

/// One row's entries without its own, validated and sorted.
std::vector<Neighbor> imported_list(std::span<const std::int64_t> indices, std::span<const double> distances,
                                    std::size_t row, std::size_t rows, bool squared) {
  std::vector<Neighbor> list;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < 0 || indices[i] >= static_cast<std::int64_t>(rows)) {
      fail("row ", row, " lists neighbour ", indices[i], ", which is not one of the ", rows,
           " rows; the arrays must come from searching the data against itself, with k below the number of "
           "rows");
    }
    if (indices[i] == static_cast<std::int64_t>(row)) continue;
    if (!std::isfinite(distances[i]) || distances[i] < 0)
      fail("row ", row, ", column ", i, " has the distance ", distances[i]);
    list.push_back({squared ? std::sqrt(distances[i]) : distances[i], static_cast<Id>(indices[i])});
  }
  if (list.size() > 1 && list.front().distance > 1.01 * list.back().distance &&
      distances.front() >= distances.back() && std::ranges::is_sorted(distances, std::greater())) {
    fail("the distances of row ", row,
         " fall from first to last, as similarities do; convert them to distances");
  }
  std::ranges::sort(list, {}, &Neighbor::id);
  const auto repeated = std::ranges::adjacent_find(list, {}, &Neighbor::id);
  if (repeated != list.end()) fail("row ", row, " lists neighbour ", repeated->id, " twice");
  std::sort(list.begin(), list.end());
  return list;
}

/// Without coordinates, a row's distances are the only content that does not depend on the row order.
Distinct points_by_distances(const NeighborView& lists, Executor& executor) {
  std::vector<std::uint64_t> priorities(lists.size());
  for (std::size_t row = 0; row < lists.size(); ++row) {
    priorities[row] = priority_of(kernels::active().hash(lists.distances(row).data(), lists.k()), 0);
  }
  Distinct distinct;
  distinct.row = priority_order(priorities, executor);
  distinct.copies.assign(lists.size(), 1);
  distinct.point.resize(lists.size());
  for (const Id row : distinct.row) {
    distinct.point[row] = static_cast<Id>(distinct.priority.size());
    distinct.priority.push_back(priorities[row]);
  }
  return distinct;
}

}  // namespace

NeighborGraph NeighborGraph::from_arrays(std::span<const std::int64_t> indices,
                                         std::span<const double> distances, std::size_t width, bool squared) {
  if (indices.size() != distances.size()) fail("indices and distances must have the same shape");
  if (indices.empty() || width == 0 || indices.size() % width != 0)
    fail("the neighbour arrays are empty or ragged");
  const std::size_t rows = indices.size() / width;
  if (rows > kMaxRows) fail("the arrays have ", rows, " rows, and the limit is ", kMaxRows);
  bool lists_self = false;
  for (std::size_t i = 0; i < indices.size() && !lists_self; ++i)
    lists_self = indices[i] == static_cast<std::int64_t>(i / width);
  const std::size_t k = width - (lists_self ? 1 : 0);
  if (k == 0) fail("the arrays list only the rows themselves; search again with a larger k");

  Executor executor({});
  auto graph = std::make_shared<GraphData>();
  graph->listed = allocate_table(rows, k, executor.execution());
  for (std::size_t row = 0; row < rows; ++row) {
    const auto list = imported_list(indices.subspan(row * width, width),
                                    distances.subspan(row * width, width), row, rows, squared);
    store_list(list, row, graph->listed);
    if (list[0].distance > 0 || !graph->refusal.empty()) continue;
    graph->refusal = message("rows ", row, " and ", list[0].id,
                             " are at distance 0, and imported arrays do not say enough ",
                             "about duplicates; remove the duplicates before searching, or pass the points");
  }
  if (graph->refusal.empty()) graph->distinct = points_by_distances(graph->listed.view(), executor);
  return NeighborGraph(std::move(graph));
}

}  // namespace dimscope
