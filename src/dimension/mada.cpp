// Farahmand, Szepesvari and Audibert 2007: the expansion dimension, averaged.
#include "dimension/average.hpp"

namespace dimscope {
namespace {

Averaged averaged_mada() {
  LocalEstimator estimator = ed_estimator();
  estimator.name = "mada";
  estimator.summary = "manifold-adaptive estimate: growth of the radius from k/2 to k neighbours";
  estimator.citation = "Farahmand, Szepesvari and Audibert 2007";
  return {.estimator = estimator, .lattice_tolerance = 0.4};
}

}  // namespace

Method mada_dimension() { return averaged_method<averaged_mada>(); }

}  // namespace dimscope
