#include "stream/plan.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include "analysis/run.hpp"
#include "core/declare.hpp"
#include "core/distinct.hpp"
#include "core/memory.hpp"
#include "core/message.hpp"
#include "search/search.hpp"
#include "stream/job.hpp"
#include "stream/lists.hpp"

namespace dimscope {
namespace {

/// What gathered rows take in memory: their points and priorities, and a few results.
constexpr double kBytesPerRow = 64;
constexpr double kLargestPart = 256 << 20;

std::size_t block_rows(const Shape& shape, const Budget& budget) {
  // A block of this many bytes and rows repays preparing the queries for it; a larger one is no faster.
  constexpr std::size_t kAmpleBytes = 64 << 20;
  constexpr std::size_t kAmpleRows = 1 << 16;
  constexpr std::size_t kFewestRows = 256;
  // Each row also has a priority, and a place in the table that finds copies.
  const std::size_t each = Setting::row_bytes_of(shape) + 32;
  return std::max(kFewestRows, std::min(budget.part / each, std::max(kAmpleBytes / each, kAmpleRows)));
}

}  // namespace

Budget::Budget(const Shape& shape, const std::vector<Request>& requests, const Options& options,
               bool has_new_points)
    : limit(memory_budget(options.execution) / (options.execution.memory > 0 ? 1 : 2)) {
  validate_requests(requests, options);
  const std::size_t points = std::min(shape.rows, options.max_points.value_or(shape.rows));
  const bool is_sampled = query_limit(points, options) < points;
  gathers = !is_sampled || has_new_points || options.max_points ||
            options.geometry.scaling == Scaling::robust ||
            options.geometry.scaling == Scaling::trimmed_minmax;
  for (const Request& request : requests) {
    const Method& method = find_method(request.task, request.method);
    try {
      const Needs needs =
          method.needs(resolve_parameters(method.name, method.parameters, request.parameters));
      if (is_per_row(request.task) || !is_sampled) every_k = std::max({every_k, needs.k, needs.optional_k});
      if (!is_per_row(request.task) && !reads_points(needs) && needs.k > 0) continue;
      wants_rows = true;
      gathers |= is_per_row(request.task) || !request.may_refuse || can_gather(shape);
    } catch (const Error& error) {
      if (!request.may_refuse) fail(method.name, ": ", error.what());
    }
  }
  wants_rows |= gathers;
  const double rest =
      std::max(limit / 4, limit - (gathers ? static_cast<double>(shape.rows) * kBytesPerRow : 0));
  // A power of two, so that a resumed run meets the same passes though the free memory has moved a little.
  part = std::bit_floor(static_cast<std::size_t>(std::min(rest / 8, kLargestPart)));
}

bool Budget::can_gather(const Shape& shape) const {
  return shape.rows <= kMaxRows &&
         static_cast<double>(shape.rows) * kBytesPerRow <= std::max<double>(limit, kNegligibleBytes);
}

void Budget::require_room_to_gather(const Shape& shape) const {
  if (can_gather(shape)) return;
  const char* alternative = "a sampled dimension or scale curve has no such limit";
  if (shape.rows > kMaxRows) {
    fail("this job handles every row, and takes at most ", kMaxRows, " of them, not ", shape.rows, "; ",
         alternative);
  }
  fail("this job keeps a few numbers for each of the ", shape.rows, " rows, ",
       byte_size(static_cast<double>(shape.rows) * kBytesPerRow), " in all, and the memory limit is ",
       byte_size(limit), "; raise the limit (", alternative, ")");
}

StreamPlan plan_stream(const Shape& shape, const std::vector<Request>& requests, const Options& options) {
  const Budget budget(shape, requests, options);
  const auto rows = static_cast<double>(shape.rows);
  const double data = rows * static_cast<double>(Setting::row_bytes_of(shape));
  // A search of all points holds an encoded copy of them, and shortlists as large as its lists.
  const double search =
      budget.every_k == 0 ? 0
                          : 4 * static_cast<double>(shape.columns) +
                                2.5 * NeighborTable::kBytesPerNeighbor * static_cast<double>(budget.every_k);
  const bool fits = shape.rows <= kMaxRows && data + rows * (kBytesPerRow + search) <= budget.limit;
  // A sample streams about as fast as it searches in memory, so large data is not loaded for one.
  const bool is_worth_loading = budget.wants_rows || data <= 2 * kLargestPart || options.execution.memory > 0;
  return {options.geometry.metric == Metric::precomputed || (fits && is_worth_loading),
          block_rows(shape, budget)};
}

bool may_take_long(const Shape& shape, const std::vector<Request>& requests, const Options& options) {
  // About two minutes of one core.
  constexpr double kOperations = 3e13;
  const auto rows = static_cast<double>(std::min(shape.rows, options.max_points.value_or(shape.rows)));
  return rows * rows * static_cast<double>(shape.columns + 16) > kOperations &&
         options.geometry.metric != Metric::precomputed && Budget(shape, requests, options).every_k > 0;
}

double estimate_seconds(const Shape& shape, const Points& some, bool in_memory,
                        const std::vector<Request>& requests, const Options& options) {
  const Budget budget(shape, requests, options);
  if (!in_memory) budget.require_room_to_gather(shape);
  Executor executor({.threads = options.execution.threads,
                     .device = options.execution.device,
                     .progress = options.execution.progress});
  const Space space(some, {options.geometry.metric, options.geometry.period, options.geometry.scaling},
                    executor);
  const std::vector<Id> ids = find_distinct(space, options.seed, executor).row;
  if (ids.size() < 2) return 0;
  const RowSet references{&space, ids};
  // Up to here a tree does the search, and its cost grows with the queries plus the references.
  const bool uses_tree = shape.columns <= 8;
  const RowSet queries = references.head(std::min(ids.size() - 1, std::size_t{uses_tree ? 32768U : 4096U}));

  // For most of a long search, each query's reach is as short as its nearest neighbour is here.
  std::vector<double> reach(queries.size());
  const auto note_reach = [&](std::size_t query, std::span<Neighbor> found) {
    reach[query] = found[0].distance;
  };
  visit_nearest({queries, references}, 1, note_reach, executor);
  const auto start = std::chrono::steady_clock::now();
  visit_nearest_within(
      {queries, references}, std::min<std::size_t>(budget.every_k, 64), reach,
      [](std::size_t, std::span<Neighbor>) {}, executor);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const auto rows = static_cast<double>(std::min(shape.rows, options.max_points.value_or(shape.rows)));
  const double query_factor = rows / static_cast<double>(queries.size());
  const double reference_factor = rows / static_cast<double>(references.size());
  if (!uses_tree) return seconds * query_factor * reference_factor / (in_memory ? 2 : 1);
  if (in_memory) return seconds * query_factor;
  const double passes =
      std::ceil(rows / static_cast<double>(queries_per_pass(shape, budget.every_k + 1, budget.part)));
  const double blocks = std::ceil(rows / static_cast<double>(block_rows(shape, budget)));
  return seconds * (query_factor * blocks + reference_factor * passes) / 2;
}

}  // namespace dimscope
