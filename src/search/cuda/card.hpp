// A card, its memory, and copies to and from it. All work goes through the calling thread's own stream.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/executor.hpp"
#include "dimscope/points.hpp"
#include "search/cuda/check.hpp"

namespace dimscope::cuda {

/// The card that holds `points`, or the current one. Throws `Error` if there is none that can be used.
int card_for(const Points& points);

/// Makes a card the thread's current one while it lives, and waits for its work at the end. If the card
/// cannot be used, the first call that needs it reports why.
class UseCard {
 public:
  explicit UseCard(int card) noexcept;
  UseCard(const UseCard&) = delete;
  UseCard& operator=(const UseCard&) = delete;
  ~UseCard();

 private:
  int previous_ = 0;
  int card_;
};

/// Waits for the work that this thread has queued.
void synchronize();

/// How many of `wanted` more bytes may be taken on the current card.
std::size_t grantable_bytes(std::size_t wanted);

struct FreeOnCard {
  void operator()(void* memory) const noexcept;
};
/// Must be freed while its card is current.
template <class T>
using CardArray = std::unique_ptr<T, FreeOnCard>;

void* allocate_bytes(std::size_t bytes);
void queue_copy(void* to, const void* from, std::size_t bytes);

template <class T>
CardArray<T> allocate(std::size_t count) {
  return CardArray<T>(static_cast<T*>(allocate_bytes(count * sizeof(T))));
}

/// Null for no values.
template <class Values, class T = typename Values::value_type>
CardArray<T> to_card(const Values& values) {
  if (values.empty()) return nullptr;
  CardArray<T> array = allocate<T>(values.size());
  queue_copy(array.get(), values.data(), values.size() * sizeof(T));
  return array;
}

template <class T>
std::vector<T> to_host(const T* array, std::size_t count) {
  std::vector<T> values(count);
  queue_copy(values.data(), array, count * sizeof(T));
  synchronize();
  return values;
}

/// Two buffers in the host's memory that the card can reach, so that one is filled while the other is read.
/// Turns use them alternately.
class Staging {
 public:
  static constexpr std::size_t kBytes = std::size_t{4} << 20;

  Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  void* buffer(std::size_t turn) const { return memory_ + turn % 2 * kBytes; }
  /// The card's work on the turn's buffer has been queued.
  void queued(std::size_t turn);
  /// Waits until the work last queued on the turn's buffer is done.
  void await(std::size_t turn);

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const noexcept { cudaEventDestroy(event); }
  };
  std::unique_ptr<CUevent_st, Destroy> done_[2];
  std::byte* memory_ = nullptr;
};

/// Copies these rows of points on the host to the card, or all of them if `rows` is empty.
CardArray<std::byte> upload(const Points& points, std::span<const Id> rows, Executor& executor);

}  // namespace dimscope::cuda
