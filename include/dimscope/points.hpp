#pragma once

#include <cstddef>
#include <cstdint>

namespace dimscope {

enum class ElementType { float32, float64, uint8, int8 };

enum class Device { cpu, cuda };

/// The number of a row, or of a distinct point.
using Id = std::int32_t;

/// A non-owning row-major view with one point per row. The values must outlive every call given the view.
///
/// With the precomputed metric it holds distances instead: a square matrix, or its upper triangle, row by
/// row, as one column.
///
/// Values in a GPU's memory are searched there. Work that writes them must be finished, or queued on the
/// default stream.
class Points {
 public:
  Points(const void* data, ElementType type, std::size_t rows, std::size_t columns,
         Device device = Device::cpu)
      : data_(data), type_(type), device_(device), rows_(rows), columns_(columns) {}
  Points(const float* data, std::size_t rows, std::size_t columns)
      : Points(data, ElementType::float32, rows, columns) {}
  Points(const double* data, std::size_t rows, std::size_t columns)
      : Points(data, ElementType::float64, rows, columns) {}
  Points(const std::uint8_t* data, std::size_t rows, std::size_t columns)
      : Points(data, ElementType::uint8, rows, columns) {}
  Points(const std::int8_t* data, std::size_t rows, std::size_t columns)
      : Points(data, ElementType::int8, rows, columns) {}

  ElementType type() const { return type_; }
  Device device() const { return device_; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t element_bytes() const {
    if (type_ == ElementType::float64) return sizeof(double);
    return type_ == ElementType::float32 ? sizeof(float) : 1;
  }
  const void* row(std::size_t index) const {
    return static_cast<const std::byte*>(data_) + index * columns_ * element_bytes();
  }

  /// For values that are mapped from byte `offset` of an open file: the same view, whose `fetch` reads the
  /// file. Reaching one row through the mapping can make megabytes resident.
  Points fetched_from(int descriptor, std::size_t offset) const;
  bool is_fetched() const { return descriptor_ >= 0; }
  /// `row`, for rows taken in no order. The values stay valid until this thread's next call.
  const void* fetch(std::size_t index) const { return is_fetched() ? read_from_file(index) : row(index); }

 private:
  const void* read_from_file(std::size_t index) const;

  const void* data_;
  ElementType type_;
  Device device_;
  std::size_t rows_;
  std::size_t columns_;
  int descriptor_ = -1;
  std::size_t offset_ = 0;
};

}  // namespace dimscope
