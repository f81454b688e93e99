// Dimension against scale. docs/scale.md explains the curve and its plateau.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analysis/context.hpp"

namespace dimscope {

/// The ranks that every estimate reads first, from the whole query sample.
inline constexpr std::size_t kFirstRanks = 20;
/// The most ranks that one search reads. Coarser ones are read among a random share of the points: rank j
/// among one point in m stands for rank jm.
inline constexpr std::size_t kDeepRanks = 256;

/// Which of a point's neighbour distances make the estimate at rank j.
enum class Window {
  /// The ratio of the distances at ranks 2j and j.
  ranks,
  /// The ratio of the first two distances when one point in j is kept, averaged over all such subsets.
  decimation,
  /// The ratios of ranks 2j to 4j over ranks j to 2j, which even out the shells of a grid.
  bands,
};

struct ScalePoint {
  /// The window reaches from `first_rank` to `last_rank`, counted among all points.
  double first_rank = 0;
  double last_rank = 0;
  /// The geometric mean of the distances in the window.
  double scale = 0;
  double value = 0;
  /// The standard error of ln `value`.
  double error = 0;
  /// How much single points differ in it: their standard deviation as a share of the mean.
  double spread = 0;
};

struct Curve {
  /// In rising order of rank, two to an octave. Windows in which all distances are equal are left out.
  std::vector<ScalePoint> points;
  /// Whether a graph ended before the ranks that were asked for.
  bool is_cut_short = false;
};

/// The curve up to `last_rank`, or up to about a third of the points if that is less. Small data is searched
/// in full, so that no random choice enters; otherwise this is `sketch_curve`.
Curve measure_curve(const Context& context, Window window, std::size_t last_rank = SIZE_MAX);

/// The same curve, with the ranks beyond the first read from few queries, at a cost that hardly grows with
/// the data.
Curve sketch_curve(const Context& context, Window window, std::size_t last_rank = SIZE_MAX);

/// A rough curve from a graph alone: beyond the first ranks, distances are those of shortest paths.
Curve path_curve(const Context& context);

/// A stretch of the curve that is level.
struct Plateau {
  double value = 0;
  /// The standard error of ln `value`, including how much the stretch varies.
  double error = 0;
  ScalePoint first;
  ScalePoint last;
};

/// The level of any stretch of the curve, read where it is flattest.
Plateau level_of(std::span<const ScalePoint> stretch);

/// The level stretch that spans the widest range of distances, if any is long enough.
std::optional<Plateau> widest_plateau(std::span<const ScalePoint> points);

/// The widest plateau that the curve drops onto from higher values at the smallest scales, as it does under
/// noise.
std::optional<Plateau> plateau_above_noise(std::span<const ScalePoint> points);

/// Noise adds a constant c to squared distances, which divides the curve by 1 - c / r^2 long after its drop.
/// This is the widest low plateau far below the start of the curve that is left when some c is taken out.
std::optional<Plateau> plateau_less_noise(std::span<const ScalePoint> points);

}  // namespace dimscope
