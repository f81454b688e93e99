#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "dimscope/analysis.hpp"

namespace dimscope {

struct Group {
  std::string name;
  Points points;
};

/// One method's estimates for several sets of points.
struct Comparison {
  /// The number of distinct rows that every estimate was made from.
  std::size_t size = 0;
  /// One for each group, with the detail `group_rows`. A group that is too small, or that the method refuses,
  /// has a NaN value and a warning coded "refused".
  std::vector<Result> results;
  /// The pairs (higher, lower) of groups that differ by more than sampling error. If all groups come from one
  /// distribution, the chance of any pair being listed is about 5%.
  std::vector<std::pair<std::size_t, std::size_t>> differences;
};

/// The dimension of each group, for each request.
///
/// Estimates move with the number of points, so each is made from a random subset of the smallest group's
/// size, or of `options.max_points` if that is less. Throws `Error` if no group can be estimated.
std::vector<Comparison> compare(const std::vector<Group>& groups, const std::vector<Request>& requests,
                                const Options& options = {});

}  // namespace dimscope
