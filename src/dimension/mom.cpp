// Amsaleg et al. 2018: the method of moments, averaged.
#include "dimension/average.hpp"

namespace dimscope {
namespace {

Averaged averaged_mom() { return {mom_estimator(), 1}; }

}  // namespace

Method mom_dimension() { return averaged_method<averaged_mom>(); }

}  // namespace dimscope
