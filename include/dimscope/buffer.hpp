#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace dimscope {

/// Cache-line aligned memory; large blocks ask for huge pages.
void* allocate_buffer(std::size_t bytes);
void free_buffer(void* memory, std::size_t bytes) noexcept;

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_buffer(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept { free_buffer(memory, count * sizeof(T)); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

/// A vector whose new elements are uninitialised, so that the threads that fill it also fault its pages in.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace dimscope
