// Files that stand in for memory.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "core/table.hpp"

namespace dimscope {

/// Maps files for reading, and keeps their resident pages near `allowance` bytes. The system would take those
/// pages back only under pressure, and until then they count as this process's memory.
class Mappings {
 public:
  explicit Mappings(std::size_t allowance);
  Mappings(const Mappings&) = delete;
  Mappings& operator=(const Mappings&) = delete;
  ~Mappings();

  /// The first `bytes` of an open file, which may then be closed. They stay mapped while the pointer lives.
  std::shared_ptr<const std::byte> map(int descriptor, std::size_t bytes);

 private:
  struct Mapped {
    std::weak_ptr<std::byte> start;
    std::size_t bytes;
  };

  void trim_until_closed(std::size_t allowance);

  std::mutex mutex_;
  std::condition_variable closed_;
  bool is_closed_ = false;
  std::vector<Mapped> mapped_;
  std::thread trimmer_;
};

/// Neighbour lists that are written in any order to a file without a name, and then mapped.
class ListFile {
 public:
  /// Throws `Error`, with the size, if the disk of `folder` has no room.
  ListFile(const std::string& folder, std::size_t size, std::size_t k);
  ListFile(const ListFile&) = delete;
  ListFile& operator=(const ListFile&) = delete;
  ~ListFile();

  /// One list or several, from number `first` on.
  void store(std::size_t first, std::span<const Id> ids, std::span<const double> distances);
  NeighborTable finish(Mappings& mappings) const;

 private:
  void write(std::span<const std::byte> bytes, std::size_t offset);
  /// All the distances come first.
  std::size_t ids_offset() const { return size_ * k_ * sizeof(double); }
  std::size_t bytes() const { return ids_offset() + size_ * k_ * sizeof(Id); }

  std::string folder_;
  std::size_t size_;
  std::size_t k_;
  int descriptor_ = -1;
};

/// Throws `Error`, with the size, unless `folder` and the address space have room for `size` lists of `k`.
void require_room_for_lists(const std::string& folder, std::size_t size, std::size_t k);

}  // namespace dimscope
