# Neighbour search on an NVIDIA GPU. The runtime is linked statically, so running needs only the driver.
option(DIMSCOPE_CUDA "Build the GPU search, which needs nvcc from CUDA 12 or later" OFF)

if(NOT DIMSCOPE_CUDA)
  target_sources(dimscope PRIVATE src/search/without_gpu.cpp)
  return()
endif()

# Hopper gets its own tensor-core instructions; the driver compiles the Ampere code for later cards.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80 90a-real)
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/search/cuda/*.cpp src/search/cuda/*.cu)
add_library(dimscope_cuda OBJECT ${sources})
set_target_properties(dimscope_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
# Contraction stays off so that a distance has the CPU's bits.
target_compile_options(dimscope_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-Wall>")
target_link_libraries(dimscope_cuda PRIVATE dimscope_internal CUDA::cudart_static)
target_sources(dimscope PRIVATE $<TARGET_OBJECTS:dimscope_cuda>)
target_link_libraries(dimscope PRIVATE CUDA::cudart_static)
