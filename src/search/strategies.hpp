// The ways to search. Each gives the same exact answer; search.cpp chooses between them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/executor.hpp"
#include "search/encoder.hpp"
#include "search/verifier.hpp"

namespace dimscope {

inline constexpr const char* kSearching = "searching neighbours";

/// How a scan shortlists.
struct Plan {
  Precision precision;
  bool roomy;
};

bool suits_square(const RowSet& points);

/// These three deliver the k nearest of the queries that they can prove, and return the others. The first two
/// take every query of a symmetric search and compare each pair once. The first is for few points.
std::vector<Query> scan_square(const Goal& goal, Plan plan, Executor& executor);
std::vector<Query> scan_pairs_once(const Goal& goal, Plan plan, Executor& executor);
std::vector<Query> scan_queries(const Goal& goal, std::span<const Query> queries, Plan plan,
                                Executor& executor);

/// Delivers the queries that a GPU can prove, whatever the goal, and returns the others.
std::vector<Query> scan_on_gpu(const Goal& goal, std::span<const Query> queries, Executor& executor);

/// These deliver every query.
void scan_within_reach(const Goal& goal, std::span<const Query> queries, Precision precision,
                       Executor& executor);
void search_tree(const Goal& goal, std::span<const Query> queries, Executor& executor);
void search_matrix(const Goal& goal, std::span<const Query> queries, Executor& executor);

}  // namespace dimscope
