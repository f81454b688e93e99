#pragma once

#include <cstddef>
#include <vector>

#include "core/executor.hpp"
#include "core/space.hpp"

namespace dimscope {

/// DAO with a neighbourhood of a quarter of the data, measured on landmarks. The radius of a ball is the mean
/// distance in it, which a small sample gives more steadily than the largest.
class WideDao {
 public:
  struct Measures {
    std::vector<double> log_radius;
    std::vector<double> log_dao;
  };

  /// `landmarks` are at least two distinct rows of `space`.
  WideDao(const Space& space, std::vector<Id> landmarks, Executor& executor);

  Measures measure(const RowSet& rows, Executor& executor) const;

 private:
  const Space* space_;
  std::vector<Id> landmarks_;
  std::size_t k_;
  std::vector<double> log_radius_;
  std::vector<double> lid_;
};

}  // namespace dimscope
