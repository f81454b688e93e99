// Queues the kernels of one job, and hands over its results as they arrive.
#include "search/cuda/job.hpp"

#include <algorithm>
#include <limits>

#include "search/strategies.hpp"

namespace dimscope::cuda {
namespace {

static_assert(sizeof(Found) == sizeof(Neighbor) && offsetof(Found, id) == offsetof(Neighbor, id));

/// The host waits after about this many pairs of slices, 30 ms on an H100, to report progress or stop.
constexpr double kSlicesPerWait = 1e7;
constexpr double kFloat32Slowdown = 16;
constexpr double kMostStepsPerLaunch = 65535;
constexpr std::size_t kGrain = 256;

/// Each round shows every query about four times as many references as it has seen, so about 3 k pass the
/// limit from the round before.
void filter(const Job& job, Executor& executor) {
  const int steps = job.is_symmetric ? job.query_codes.tiles / 2 + 1 : job.reference_codes.tiles;
  const double step_cost = (job.coding.format == Format::float16 ? 1 : kFloat32Slowdown) *
                           job.query_codes.tiles * (job.coding.slices + 2);
  const auto steps_per_wait =
      static_cast<int>(std::clamp(kSlicesPerWait / step_cost, 1.0, kMostStepsPerLaunch));
  open_lists(job);
  int waited_at = 0;
  for (int step = 0, round_end = 1; step < steps;) {
    const int end = std::min({steps, round_end, waited_at + steps_per_wait});
    scan(job, step, end - step);
    step = end;
    if (step == round_end || step == steps) {
      tighten_lists(job);
      round_end = job.is_symmetric ? 4 * round_end - 2 : 4 * round_end;
    }
    if (step < waited_at + steps_per_wait) continue;
    const Executor::Part part(executor, step - 1, steps);
    executor.for_each(kSearching, 1, 1, [](std::size_t) { synchronize(); });
    waited_at = step;
  }
}

/// The card fills one batch while the host's threads read the one before. Batch i has the queries from
/// `firsts[i]` to `firsts[i + 1]`.
void relay(std::span<const int> firsts, const std::function<void(int first, int count, void* buffer)>& fill,
           const std::function<void(int first, int query, void* buffer)>& read, Executor& executor) {
  const std::size_t batches = firsts.size() - 1;
  Staging staging;
  const auto queue = [&](std::size_t batch) {
    fill(firsts[batch], firsts[batch + 1] - firsts[batch], staging.buffer(batch));
    staging.queued(batch);
  };
  queue(0);
  for (std::size_t batch = 0; batch < batches; ++batch) {
    if (batch + 1 < batches) queue(batch + 1);
    staging.await(batch);
    const Executor::Part part(executor, batch, batches);
    const std::size_t count = firsts[batch + 1] - firsts[batch];
    executor.for_each("measuring neighbours", count, std::min(kGrain, 1 + count / 32), [&](std::size_t i) {
      read(firsts[batch], firsts[batch] + static_cast<int>(i), staging.buffer(batch));
    });
  }
}

void deliver_proven(const Job& job, const SlotSink& sink, Executor& executor) {
  constexpr int kEntries = Staging::kBytes / sizeof(Found);
  // Threads take a while to start, and the card is busy anyway.
  executor.for_chunks(kSearching, job.queries.count, 4 * kGrain, [](auto, auto, auto) {});

  std::vector<int> offsets = to_host(job.lists.sizes, job.queries.count);
  std::vector<int> firsts{0};
  int used = 0;
  for (int query = 0; query < job.queries.count; ++query) {
    const int entries = 1 + (offsets[query] > job.lists.capacity ? 0 : offsets[query]);
    if (used + entries > kEntries) {
      firsts.push_back(query);
      used = 0;
    }
    offsets[query] = used;
    used += entries;
  }
  firsts.push_back(job.queries.count);

  const auto card_offsets = to_card(offsets);
  const auto measured = allocate<Found>(kEntries);
  const auto sorted = allocate<Found>(kEntries);
  const auto fill = [&](int first, int count, void* buffer) {
    verify(job,
           {first, count, card_offsets.get(), measured.get(), sorted.get(), static_cast<Found*>(buffer)});
  };
  const auto read = [&](int /*first*/, int query, void* buffer) {
    Neighbor* entries = static_cast<Neighbor*>(buffer) + offsets[query];
    if (entries[0].id != kUnproven) sink(query, {entries + 1, static_cast<std::size_t>(entries[0].id)});
  };
  relay(firsts, fill, read, executor);
}

void filter_and_verify(Job job, std::span<const double> reach, std::span<const Id> ids, const SlotSink& sink,
                       Executor& executor) {
  const auto frame = allocate<double>(job.coding.columns + 1);
  job.coding.frame = frame.get();
  fit_frame(job.references, job.coding);
  encode(job.references, job.coding, job.reference_codes);
  if (!job.is_symmetric) encode(job.queries, job.coding, job.query_codes);

  const std::size_t slots = static_cast<std::size_t>(job.query_codes.tiles) * kTile;
  const auto card_reach = to_card(reach);
  const auto card_ids = to_card(ids);
  const auto candidates = allocate<Candidate>(slots * job.lists.capacity);
  const auto sizes = allocate<int>(slots);
  const auto limits = allocate<float>(slots);
  job.lists = {candidates.get(), sizes.get(), limits.get(), job.lists.capacity};
  job.reach = card_reach.get();
  job.ids = card_ids.get();
  filter(job, executor);
  deliver_proven(job, sink, executor);
}

/// The k nearest within `reach`, and all that tie with the k-th.
std::vector<Neighbor> select(std::span<const double> distances, std::span<const Id> ids, std::size_t k,
                             double reach) {
  double radius = std::min(reach, std::numeric_limits<double>::max());
  if (k < distances.size()) {
    std::vector<double> nearest(k);
    std::ranges::partial_sort_copy(distances, nearest);
    radius = std::min(radius, nearest.back());
  }
  std::vector<Neighbor> neighbors;
  for (std::size_t slot = 0; slot < distances.size(); ++slot) {
    if (distances[slot] <= radius) neighbors.push_back({distances[slot], ids[slot]});
  }
  std::sort(neighbors.begin(), neighbors.end());
  return neighbors;
}

void measure_every_pair(const Job& job, std::span<const double> reach, std::span<const Id> ids,
                        const SlotSink& sink, Executor& executor) {
  const auto per_batch = static_cast<int>(largest_block(Format::none) / ids.size());
  std::vector<int> firsts;
  for (int first = 0; first < job.queries.count; first += per_batch) firsts.push_back(first);
  firsts.push_back(job.queries.count);
  const auto distances = allocate<double>(largest_block(Format::none));
  const auto fill = [&](int first, int count, void* buffer) {
    measure_all(job, first, count, distances.get());
    queue_copy(buffer, distances.get(), count * ids.size() * sizeof(double));
  };
  const auto read = [&](int first, int query, void* buffer) {
    const double* own = static_cast<const double*>(buffer) + (query - first) * ids.size();
    std::vector<Neighbor> neighbors = select({own, ids.size()}, ids, job.k, reach[query]);
    sink(query, neighbors);
  };
  relay(firsts, fill, read, executor);
}

}  // namespace

std::size_t largest_block(Format format) {
  // A query's distances fill at most one buffer; a launch has at most 65,535 bands of tiles.
  return format == Format::none ? Staging::kBytes / sizeof(double) : std::size_t{1} << 26;
}

void run_job(const Attempt& attempt, const Block& queries, std::span<const double> reach,
             const Block& references, std::span<const Id> ids, const SlotSink& sink, Executor& executor) {
  Job job{};
  job.coding = attempt.coding;
  job.queries = queries.stored();
  job.references = references.stored();
  job.query_codes = queries.codes();
  job.reference_codes = references.codes();
  job.lists.capacity = attempt.capacity;
  job.k = attempt.k;
  job.window = attempt.window;
  job.is_symmetric = &queries == &references;
  if (job.coding.format == Format::none) return measure_every_pair(job, reach, ids, sink, executor);
  filter_and_verify(job, reach, ids, sink, executor);
}

}  // namespace dimscope::cuda
