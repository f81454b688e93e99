// Amsaleg et al. 2019 and 2022: the tight locality estimate, averaged.
#include "dimension/average.hpp"

namespace dimscope {
namespace {

Averaged averaged_tle() { return {.estimator = tle_estimator(), .lattice_tolerance = 0.2}; }

}  // namespace

Method tle_dimension() { return averaged_method<averaged_tle>(); }

}  // namespace dimscope
