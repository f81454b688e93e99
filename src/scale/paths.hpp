#pragma once

#include <cstddef>

#include "core/executor.hpp"
#include "core/table.hpp"

namespace dimscope {

/// For the first `walks` points, the `k` nearest by shortest path through `graph`, among the first `share`
/// of the points. A point that is not connected to as many has no list.
NeighborTable path_lists(const NeighborView& graph, std::size_t k, std::size_t walks, double share,
                         Executor& executor);

}  // namespace dimscope
