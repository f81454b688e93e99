#include "scale/paths.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <vector>

#include "search/search.hpp"

namespace dimscope {
namespace {

/// Dijkstra's algorithm, until `k` of the points before `end` are reached.
std::vector<Neighbor> walk_from(Id start, const NeighborView& graph, std::size_t k, Id end,
                                Executor& executor) {
  std::vector<double> shortest(graph.size(), INFINITY);
  const auto is_further = [](const Neighbor& a, const Neighbor& b) { return b < a; };
  std::priority_queue<Neighbor, std::vector<Neighbor>, decltype(is_further)> frontier(is_further);
  shortest[start] = 0;
  frontier.push({0, start});
  std::vector<Neighbor> reached;
  while (reached.size() < k && !frontier.empty()) {
    const Neighbor at = frontier.top();
    frontier.pop();
    if (at.distance > shortest[at.id]) continue;
    if (at.id < end && at.id != start) {
      reached.push_back(at);
      executor.checkpoint();
    }
    for (std::size_t rank = 0; rank < graph.k(); ++rank) {
      const Neighbor next{at.distance + graph.distances(at.id)[rank], graph.ids(at.id)[rank]};
      if (next.distance >= shortest[next.id]) continue;
      shortest[next.id] = next.distance;
      frontier.push(next);
    }
  }
  return reached;
}

}  // namespace

NeighborTable path_lists(const NeighborView& graph, std::size_t k, std::size_t walks, double share,
                         Executor& executor) {
  std::vector<std::vector<Neighbor>> lists(std::min(walks, graph.size()));
  const auto end = static_cast<Id>(share * static_cast<double>(graph.size()));
  executor.for_each("following paths", lists.size(), 1, [&](std::size_t start) {
    lists[start] = walk_from(static_cast<Id>(start), graph, k, end, executor);
  });
  std::erase_if(lists, [k](const std::vector<Neighbor>& list) { return list.size() < k; });
  NeighborTable table(lists.size(), k);
  for (std::size_t list = 0; list < lists.size(); ++list) store_list(lists[list], list, table);
  return table;
}

}  // namespace dimscope
