#include "core/executor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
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
