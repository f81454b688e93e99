// Amsaleg et al. 2018: the method of moments, averaged.
#include "dimension/average.hpp"

namespace dimscope {
namespace {

Averaged averaged_mom() { return {.estimator = mom_estimator(), .lattice_tolerance = 0.25}; }

}  // namespace

Method mom_dimension() { return averaged_method<averaged_mom>(); }

}  // namespace dimscope
