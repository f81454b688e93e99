// Johnsson, Soneson and Fontes 2015: simplex skewness, averaged. It reads angles, which a lattice keeps.
#include "core/declare.hpp"
#include "dimension/average.hpp"

namespace dimscope {
namespace {

Averaged averaged_ess() { return {ess_estimator(), kNoLimit}; }

}  // namespace

Method ess_dimension() { return averaged_method<averaged_ess>(); }

}  // namespace dimscope
