#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "analysis/context.hpp"

namespace dimscope {

/// The lists of the points that an estimate averages over, its centres, and those of their neighbours.
/// On sampled data the centres are few enough that all this costs about as much as two samples' lists.
class TwoHops {
 public:
  TwoHops(const Context& context, std::size_t k)
      : centres_(centre_lists(context, k)),
        around_(context.around(centres_, k)),
        others_(around_.targets(k)) {}

  const NeighborView& centres() const { return centres_; }
  /// For a centre's neighbour.
  std::span<const Id> ids(Id point) const { return others_.ids(around_.target_of(point)); }
  std::span<const double> distances(Id point) const { return others_.distances(around_.target_of(point)); }

 private:
  static NeighborView centre_lists(const Context& context, std::size_t k) {
    constexpr std::size_t kFewestCentres = 250;
    const std::size_t sample = context.sample_size();
    if (sample == context.size()) return context.neighbors(k);
    const std::size_t centres = std::min(sample, std::max(kFewestCentres, 2 * sample / k));
    return context.covering(first_ids(centres), k).targets(k).head(centres);
  }

  NeighborView centres_;
  Context around_;
  NeighborView others_;
};

}  // namespace dimscope
