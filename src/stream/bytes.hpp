// The byte form of jobs, states and hints: a format version, then plain values and length-prefixed arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/message.hpp"

namespace dimscope {

inline constexpr std::uint64_t kStreamFormat = 1;

class ByteWriter {
 public:
  ByteWriter() { value(kStreamFormat); }

  template <class T>
  void value(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class Array>
  void array(const Array& array) {
    value(array.size());
    bytes_.append(reinterpret_cast<const char*>(array.data()),
                  array.size() * sizeof(typename Array::value_type));
  }
  std::string finish() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {
    if (value<std::uint64_t>() != kStreamFormat) {
      fail("a partial result comes from another version of dimscope; install the same one everywhere");
    }
  }

  static void require(bool condition) {
    if (!condition) fail("a partial result is damaged, or belongs to another job");
  }

  template <class T>
  T value() {
    T value;
    read(&value, sizeof value);
    return value;
  }
  template <class T>
  std::vector<T> array() {
    const auto size = value<std::size_t>();
    require(size <= bytes_.size() / sizeof(T));
    std::vector<T> array(size);
    if (size > 0) read(array.data(), size * sizeof(T));
    return array;
  }

 private:
  void read(void* out, std::size_t size) {
    require(size <= bytes_.size());
    std::memcpy(out, bytes_.data(), size);
    bytes_.remove_prefix(size);
  }

  std::string_view bytes_;
};

}  // namespace dimscope
