// What the host asks of the card. Every pointer is one that the card can follow, and every function only
// queues work on the calling thread's stream.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/row_summary.hpp"
#include "dimscope/points.hpp"
#include "kernels/kernels.hpp"

namespace dimscope::cuda {

using kernels::Norm;

/// The filter compares tiles of this many points, this many bytes of their codes at a time.
inline constexpr int kTile = 128;
inline constexpr int kSliceBytes = 128;

/// The two steps that bring a row to unit length.
struct Direction {
  double largest;
  double factor;
};

/// Points as the user stored them, with what turns them into coordinates. They are numbered by slot.
struct Stored {
  const void* values;
  ElementType type;
  int columns;
  int count;
  /// Where each slot is in `values`; null if they are in order.
  const Id* places;
  /// For each column; null without scaling.
  const double* centre;
  const double* spread;
  /// For each slot; null unless the metric is cosine.
  Direction* directions;
};

void find_directions(const Stored& points);
void summarize_rows(const Stored& points, RowSummary* summaries);
/// Hashes each `run` of the stored values, whatever rows they belong to.
void hash_runs(const Points& points, int run, std::uint64_t* hashes);

/// float16 serves the Euclidean norm, on tensor cores; float32 serves every norm. With `none` there are no
/// codes and no filter, and every pair gets its final distance.
enum class Format { float16, float32, none };

/// How points become codes. `frame` holds the centre of each column, then the scale.
struct Coding {
  Format format;
  Norm norm;
  int columns;
  int slices;
  double* frame;
};

/// Coded points, padded to whole tiles.
struct Codes {
  std::byte* bytes;
  /// A pair's key is the sum of its biases and of what the filter computes. Padding has an infinite bias.
  float* bias;
  /// The length of each code.
  float* length;
  /// The row of the input, for the exclusion window.
  const Id* rows;
  int tiles;
};

void fit_frame(const Stored& points, const Coding& coding);
void encode(const Stored& points, const Coding& coding, const Codes& codes);

struct alignas(8) Candidate {
  float key;
  int slot;
};

/// For each query, every reference seen so far whose key is at most the query's limit. A size above the
/// capacity marks a list that has overflowed.
struct Lists {
  Candidate* candidates;
  int* sizes;
  float* limits;
  int capacity;
};

/// The state of one search of a block of queries among a block of references.
struct Job {
  Coding coding;
  Stored queries;
  Stored references;
  Codes query_codes;
  Codes reference_codes;
  Lists lists;
  /// For each query, a distance beyond which no neighbour is wanted.
  const double* reach;
  /// The name under which each reference is reported.
  const Id* ids;
  int k;
  int window;
  /// Whether queries and references are the same slots, so that one key serves both points of a pair.
  bool is_symmetric;
};

void open_lists(const Job& job);
/// In step s each tile of queries meets tile s of the references, or in a symmetric search the tiles s
/// places before and after itself.
void scan(const Job& job, int first_step, int steps);
/// Lowers each limit to a margin above the k-th key, and drops the candidates beyond it.
void tighten_lists(const Job& job);

/// Laid out like `Neighbor`, whose padding the id fills, so that an entry crosses the bus in one piece.
struct alignas(16) Found {
  double distance;
  std::int64_t id;
};

/// Consecutive queries to verify. Each owns one entry more than it has candidates, from its offset on.
struct Batch {
  int first;
  int count;
  const int* offsets;
  Found* measured;
  Found* sorted;
  /// The id of a query's first entry is the number of neighbours that follow, or `kUnproven`.
  Found* results;
};
inline constexpr Id kUnproven = -1;

void verify(const Job& job, const Batch& batch);

/// For each of `count` queries, the final distance to every reference; infinity for an excluded one.
void measure_all(const Job& job, int first, int count, double* distances);

}  // namespace dimscope::cuda
