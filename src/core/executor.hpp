#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "dimscope/options.hpp"

namespace dimscope {

/// The threads, progress and cancellation of one call.
class Executor {
 public:
  /// Does the items in [begin, end). No two running bodies of a loop have the same `worker` < `threads()`.
  using Body = std::function<void(std::size_t begin, std::size_t end, std::size_t worker)>;

  explicit Executor(Execution execution);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  const Execution& execution() const;
  /// 1 inside a loop, because a nested loop runs on the thread that starts it.
  std::size_t threads() const;

  /// Runs `body` over [0, count) in rising chunks of `grain` items, reporting progress under the name
  /// `stage`. A chunk should take from 20 microseconds to 0.1 s. The first exception is rethrown.
  void for_chunks(std::string_view stage, std::size_t count, std::size_t grain, const Body& body);

  /// `for_chunks` for a body that takes one index and needs no scratch space.
  template <class Function>
  void for_each(std::string_view stage, std::size_t count, std::size_t grain, const Function& function) {
    for_chunks(stage, count, grain, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
      for (std::size_t index = begin; index < end; ++index) function(index);
    });
  }

  /// Throws `Cancelled` if the call should stop. Long serial work and long chunks call it; any thread may.
  void checkpoint();

  /// While it lives, loops report their progress as that of part `index` of `count` equal parts.
  class Part {
   public:
    Part(Executor& executor, std::size_t index, std::size_t count);
    Part(const Part&) = delete;
    Part& operator=(const Part&) = delete;
    ~Part();

   private:
    Executor& executor_;
    double outer_start_ = 0;
    double outer_share_ = 0;
  };

 private:
  class Team;
  std::unique_ptr<Team> team_;
};

/// How many parts of this size hold `count` items.
constexpr std::size_t parts_of(std::size_t count, std::size_t part) { return (count + part - 1) / part; }

/// The grain for items that each touch about `cost` values.
constexpr std::size_t grain_for(std::size_t cost) { return 1 + (std::size_t{1} << 15) / (cost + 1); }

}  // namespace dimscope
