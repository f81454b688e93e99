// How the default estimator tells noise from the dimension that lies above it.
#pragma once

#include <optional>

#include "dimension/auto_levels.hpp"

namespace dimscope {

/// What becomes of the dimension as the scale grows.
struct Fall {
  /// The plateau above the noise, if there is a clear one.
  std::optional<CoarseGuess> plateau;
  /// Whether it falls far faster or further than a boundary explains.
  bool is_steep = false;
  /// Whether it falls somewhat faster, in a graph that is too short to show more.
  bool is_cut_short = false;
};

/// Throws `Error` if a graph points to noise and ends before the plateau.
Fall examine_fall(const Context& context, const Steps& steps);

}  // namespace dimscope
