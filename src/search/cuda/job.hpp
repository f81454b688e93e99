#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "search/cuda/block.hpp"
#include "search/search.hpp"

namespace dimscope::cuda {

/// What stays the same through the blocks of one attempt.
struct Attempt {
  Coding coding;
  int capacity;
  int k;
  int window;
};

/// The most points that a block may hold.
std::size_t largest_block(Format format);

/// Receives a query's slot and its neighbours in the block, from any of the executor's threads.
using SlotSink = std::function<void(std::size_t slot, std::span<Neighbor> neighbors)>;

/// Searches one block among another, or among itself. References are reported by their `ids`. Queries whose
/// neighbours cannot be proven do not reach the sink.
void run_job(const Attempt& attempt, const Block& queries, std::span<const double> reach,
             const Block& references, std::span<const Id> ids, const SlotSink& sink, Executor& executor);

}  // namespace dimscope::cuda
