#include "core/executor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

#include "dimscope/error.hpp"

namespace dimscope {
namespace {

Execution with_threads(std::size_t threads) {
  Execution execution;
  execution.threads = threads;
  return execution;
}

TEST(Executor, DoesEveryItemOnceEvenWhenNested) {
  Executor executor(with_threads(5));
  for (const std::size_t count : {0, 1, 7, 300}) {
    std::vector<int> visits(count * 10);
    executor.for_each("outer", count, 3, [&](std::size_t outer) {
      executor.for_each("inner", 10, 4, [&](std::size_t inner) { ++visits[outer * 10 + inner]; });
    });
    EXPECT_EQ(std::ranges::count(visits, 1), count * 10);
  }
}

/// Runs a loop that ends only if all of the executor's threads take part, and returns their workers' numbers.
std::vector<std::size_t> workers_that_meet(Executor& executor) {
  std::vector<std::size_t> workers(executor.threads());
  std::atomic<std::size_t> arrived = 0;
  executor.for_chunks("meeting", workers.size(), 1, [&](std::size_t index, std::size_t, std::size_t worker) {
    workers[index] = worker;
    for (++arrived; arrived < workers.size();) std::this_thread::yield();
  });
  std::ranges::sort(workers);
  return workers;
}

TEST(Executor, HasJustItsOwnThreadsWhateverCameBefore) {
  for (const std::size_t threads : {4, 2, 6, 3, 3}) {
    Executor executor(with_threads(threads));
    std::vector<std::size_t> expected(threads);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(workers_that_meet(executor), expected);
    Executor other(with_threads(threads));
    EXPECT_EQ(workers_that_meet(other), expected);
    // Long enough for idle threads to end.
    if (threads == 6) std::this_thread::sleep_for(std::chrono::milliseconds(150));
    EXPECT_EQ(workers_that_meet(executor), expected);
  }
}

TEST(Executor, RethrowsAndStaysUsable) {
  Executor executor(with_threads(3));
  const auto fail_at_50 = [](std::size_t index) {
    if (index == 50) throw Error("bad");
  };
  EXPECT_THROW(executor.for_each("failing", 100, 1, fail_at_50), Error);
  std::atomic<int> done = 0;
  executor.for_each("working", 100, 1, [&](std::size_t) { ++done; });
  EXPECT_EQ(done, 100);
}

TEST(Executor, ProgressRunsOnTheCallingThreadAndCancels) {
  Execution execution = with_threads(3);
  std::thread::id reporter;
  execution.progress = [&](std::string_view stage, double) {
    reporter = std::this_thread::get_id();
    return stage != "endless";
  };
  Executor executor(execution);
  const auto never_finish = [&](std::size_t) {
    while (true) executor.checkpoint();
  };
  EXPECT_THROW(executor.for_each("endless", 3, 1, never_finish), Cancelled);
  EXPECT_EQ(reporter, std::this_thread::get_id());
}

}  // namespace
}  // namespace dimscope
