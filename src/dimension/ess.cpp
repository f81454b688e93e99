// Johnsson, Soneson and Fontes 2015: simplex skewness, averaged.
#include "dimension/average.hpp"

namespace dimscope {
namespace {

Averaged averaged_ess() {
  return {.estimator = ess_estimator(), .lattice_tolerance = 0.12, .reads_shapes = true};
}

}  // namespace

Method ess_dimension() { return averaged_method<averaged_ess>(); }

}  // namespace dimscope
