#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/executor.hpp"
#include "dimscope/datasets.hpp"

namespace dimscope {

inline constexpr std::size_t kClusterColumns = 32;

/// Two flat Gaussian clusters of these dimensions, each with half of the rows, the first cluster first. A
/// row is an outlier if it lies outside the ball that holds 95% of its cluster.
Dataset two_clusters(std::array<std::size_t, 2> dimensions, std::size_t rows, std::uint64_t seed,
                     Executor& executor);

}  // namespace dimscope
