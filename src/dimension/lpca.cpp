// Fukunaga and Olsen 1971: local PCA, averaged. A lattice has the spectrum of the space that it fills.
#include "core/declare.hpp"
#include "dimension/average.hpp"

namespace dimscope {
namespace {

Averaged averaged_lpca() { return {lpca_estimator(), kNoLimit}; }

}  // namespace

Method lpca_dimension() { return averaged_method<averaged_lpca>(); }

}  // namespace dimscope
