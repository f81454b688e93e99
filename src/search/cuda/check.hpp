#pragma once

#include <cuda_runtime_api.h>

namespace dimscope::cuda {

/// Throws `Error` unless a CUDA call succeeded.
void check(cudaError_t status);

}  // namespace dimscope::cuda
