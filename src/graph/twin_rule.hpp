// Twins are points that differ only by float32 round-off, and are so much closer to each other than to their
// other neighbours that chance cannot explain it.
#pragma once

#include <cstddef>
#include <span>

#include "core/table.hpp"

namespace dimscope {

/// The most that twins differ by, as a share of their length.
inline constexpr double kTwinRoundOff = 4 * 0x1p-23;

/// Tells twins from chance by distances alone. It is fitted to the first points, so it judges a pair alike
/// whether all points are examined, a sample, or the surroundings of a new row.
class TwinRule {
 public:
  /// The lists that it is fitted to, and their length, as far as the data has them.
  static constexpr std::size_t kProbes = 512;
  static constexpr std::size_t kDepth = 64;

  /// `round_offs` has, for each of the `probes`, the most that its twins would differ by.
  TwinRule(const NeighborView& probes, std::span<const double> round_offs, std::size_t points);

  /// No twins in this data are further apart.
  double widest() const { return widest_; }
  /// How many of the first neighbours of a point, at these `distances`, are its twins.
  std::size_t count(std::span<const double> distances, double round_off) const;

 private:
  double points_;
  double widest_ = 0;
  /// Whether close pairs are as frequent as on a curve, which can look like a surface from further away.
  bool is_curve_ = false;
  /// If twins are frequent enough to be plain in the probes, a distance that covers theirs; otherwise 0.
  double usual_ = 0;
};

}  // namespace dimscope
