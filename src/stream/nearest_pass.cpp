#include "stream/nearest_pass.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/distinct.hpp"
#include "search/search.hpp"

namespace dimscope {
namespace {

/// The distinct rows of a block that may be neighbours, in priority order.
struct References {
  References(const Space& space, std::uint64_t seed, const Eligible& eligible, Executor& executor) {
    const std::vector<std::uint64_t> all = row_priorities(space, seed, executor);
    for (const Id row : priority_order(all, executor)) {
      if (!is_within_share(all[row], eligible.share)) break;
      const bool is_copy = !rows.empty() && priorities.back() == all[row];
      if (is_copy || std::ranges::binary_search(eligible.merged, all[row])) continue;
      rows.push_back(row);
      priorities.push_back(all[row]);
    }
  }

  std::vector<Id> rows;
  std::vector<std::uint64_t> priorities;
};

}  // namespace

NearestPass::NearestPass(Setting setting, std::vector<std::byte> queries, std::size_t depth,
                         Eligible eligible)
    : setting_(std::move(setting)),
      queries_(std::move(queries)),
      depth_(depth),
      eligible_(std::move(eligible)),
      sizes_(queries_.size() / setting_.row_bytes()),
      reach_(sizes_.size(), INFINITY),
      found_(sizes_.size() * depth) {}

std::unique_ptr<Pass> NearestPass::read(Setting setting, ByteReader& reader) {
  std::vector<std::byte> queries = reader.array<std::byte>();
  const auto depth = reader.value<std::size_t>();
  Eligible eligible{reader.value<double>(), reader.array<std::uint64_t>()};
  return std::make_unique<NearestPass>(std::move(setting), std::move(queries), depth, std::move(eligible));
}

std::string NearestPass::job() const {
  ByteWriter writer = setting_.start_job(PassKind::nearest);
  writer.array(queries_);
  writer.value(depth_);
  writer.value(eligible_.share);
  writer.array(eligible_.merged);
  return writer.finish();
}

void NearestPass::add(const Points& block, std::size_t first_row, const Execution& execution) {
  Executor executor(execution);
  const Space space = setting_.space_of(block, first_row, executor);
  const References references(space, setting_.seed, eligible_, executor);
  const Space query_space = setting_.space_of(setting_.points_in(queries_), 0, executor);
  const std::vector<Id> queries = first_ids(sizes_.size());
  const auto keep = [&](std::size_t query, std::span<Neighbor> neighbors) {
    std::vector<Found> offered;
    offered.reserve(std::min(neighbors.size(), depth_));
    for (const auto [distance, id] : neighbors.first(std::min(neighbors.size(), depth_))) {
      offered.push_back({distance, references.priorities[id], first_row + references.rows[id]});
    }
    offer(query, offered);
  };
  const std::vector<double> radii = reach_;
  visit_nearest_within({{&query_space, queries}, {&space, references.rows}}, depth_, radii, keep, executor);
}

void NearestPass::offer(std::size_t query, std::span<const Found> offered) {
  if (offered.empty()) return;
  std::vector<Found> both(sizes_[query] + offered.size());
  std::ranges::merge(list(query), offered, both.begin(), [](const Found& a, const Found& b) {
    return std::tie(a.distance, a.priority, a.row) < std::tie(b.distance, b.priority, b.row);
  });
  const auto copies = std::ranges::unique(both, {}, &Found::priority);
  sizes_[query] = std::min(both.size() - copies.size(), depth_);
  std::copy_n(both.begin(), sizes_[query], &found_[query * depth_]);
  if (sizes_[query] == depth_) reach_[query] = std::min(reach_[query], both[depth_ - 1].distance);
}

std::string NearestPass::state() {
  ByteWriter writer;
  writer.value(sizes_.size());
  for (std::size_t query = 0; query < sizes_.size(); ++query) writer.array(list(query));
  return writer.finish();
}

void NearestPass::merge(std::string_view state) {
  ByteReader reader(state);
  ByteReader::require(reader.value<std::size_t>() == sizes_.size());
  for (std::size_t query = 0; query < sizes_.size(); ++query) offer(query, reader.array<Found>());
}

std::string NearestPass::hint() const {
  ByteWriter writer;
  writer.array(reach_);
  return writer.finish();
}

void NearestPass::follow(std::string_view hint) {
  const std::vector<double> reach = ByteReader(hint).array<double>();
  ByteReader::require(reach.size() == reach_.size());
  for (std::size_t query = 0; query < reach.size(); ++query)
    reach_[query] = std::min(reach_[query], reach[query]);
}

}  // namespace dimscope
