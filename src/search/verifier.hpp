#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "dimscope/buffer.hpp"
#include "search/encoder.hpp"
#include "search/search.hpp"

namespace dimscope {

/// What a search is after: the k nearest, those within a radius, or the k nearest of those within a radius.
struct Goal {
  static constexpr std::size_t kAll = SIZE_MAX;

  const Search& search;
  std::size_t k;
  const NeighborSink& sink;
  /// Empty, or each query's radius.
  std::span<const double> radii = {};

  double reach_of(std::size_t position) const { return radii.empty() ? INFINITY : radii[position]; }
};

/// A query to search. No wanted neighbour is further away than `reach`.
struct Query {
  Id position;
  double reach;
};

/// One thread's second stage: exact distances to a query's candidates, and the proof that none is missing.
class alignas(64) Verifier {
 public:
  explicit Verifier(const Goal& goal);

  /// Positions in the references, which the caller fills in.
  std::vector<Id>& candidates() { return candidates_; }

  /// The candidates include all with a key below `limit`. If that proves the k nearest, delivers them and
  /// returns true. Otherwise lowers the query's reach to what the candidates show.
  bool deliver_if_proven(Query& query, const Encoder& encoder, float slack, Key limit);

  /// The candidates include all within the query's reach.
  void deliver(const Query& query);

 private:
  void measure(const Query& query);
  void send(const Query& query, double radius);
  double kth_distance() const;

  const Goal& goal_;
  std::vector<Id> candidates_;
  Buffer<Id> rows_;
  Buffer<double> distances_;
  Buffer<Neighbor> neighbors_;
  Buffer<double> coordinates_;
  Buffer<double> scratch_;
};

}  // namespace dimscope
