#include "stream/lists.hpp"

#include <algorithm>
#include <vector>

#include "search/search.hpp"

namespace dimscope {
namespace {

constexpr std::size_t kWarmingRows = 1 << 14;

/// The values of every `step`-th of `rows`.
std::vector<std::byte> copy_rows(const Points& points, std::span<const Id> rows, std::size_t step,
                                 const Setting& setting) {
  std::vector<std::byte> values;
  values.reserve((rows.size() / step + 1) * setting.row_bytes());
  for (std::size_t at = 0; at < rows.size(); at += step) {
    const auto* row = static_cast<const std::byte*>(points.fetch(rows[at]));
    values.insert(values.end(), row, row + setting.row_bytes());
  }
  return values;
}

/// Reports all progress as the start of `step`.
Execution before(const Step& step, const Execution& execution) {
  Execution waiting{.threads = execution.threads, .device = execution.device, .progress = {}};
  if (!execution.progress) return waiting;
  waiting.progress = [&](std::string_view /*stage*/, double /*done*/) {
    return execution.progress(step.stage, static_cast<double>(step.index) / static_cast<double>(step.count));
  };
  return waiting;
}

}  // namespace

std::size_t queries_per_pass(const Shape& shape, std::size_t depth, std::size_t bytes) {
  constexpr std::size_t kFewestBytes = 32 << 20;
  const std::size_t each = Setting::row_bytes_of(shape) + sizeof(Found) * (depth + 2);
  return std::max({std::size_t{1}, bytes / each, std::min<std::size_t>(2048, kFewestBytes / each)});
}

void search_stream(Stream& stream, const Setting& setting, const HeldQueries& queries, std::size_t k,
                   const Eligible& eligible, std::size_t bytes, const FoundSink& sink,
                   const Execution& execution) {
  // A point lies where its first copy does, which is known only after the pass. So lists leave room for
  // the whole window.
  const std::size_t window = std::min(setting.geometry.exclude_window, setting.shape.rows);
  const std::size_t depth = std::min(k + 1 + 2 * window, setting.shape.rows);
  const std::size_t count = queries.positions.size();
  const std::size_t most = queries_per_pass(setting.shape, depth, bytes);
  const std::size_t passes = parts_of(count, most);
  std::vector<Found> list;
  for (std::size_t index = 0; index < passes; ++index) {
    const auto batch = queries.positions.first((index + 1) * count / passes).subspan(index * count / passes);
    NearestPass pass(setting, copy_rows(queries.values, batch, 1, setting), depth, eligible);
    const std::vector<std::byte> some =
        copy_rows(queries.values, batch, 1 + batch.size() / kWarmingRows, setting);
    const Step step{"searching neighbours", index, passes};
    pass.warm_up(setting.points_in(some), before(step, execution));
    stream.run(pass, step);

    for (std::size_t query = 0; query < batch.size(); ++query) {
      const std::uint64_t own = queries.row_of(batch[query]);
      list.clear();
      for (const Found& found : pass.list(query)) {
        if (list.size() < k && std::max(found.row, own) - std::min(found.row, own) > window)
          list.push_back(found);
      }
      require_neighbors(list.size(), k);
      sink(batch[query], list);
    }
  }
}

}  // namespace dimscope
