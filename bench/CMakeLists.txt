pkg_check_modules(Jansson REQUIRED IMPORTED_TARGET jansson)
if(YOKE_HAS_CUDA)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  set(CMAKE_CUDA_STANDARD 20) # The newest that nvcc 13.0 has.
  enable_language(CUDA)
endif()

add_executable(yoke-bench main.c report.c workload.c)
target_include_directories(yoke-bench PRIVATE . ../examples)
target_link_libraries(yoke-bench PRIVATE Yoke::yoke PkgConfig::Jansson m)
if(YOKE_SIMULATED)
  target_sources(yoke-bench PRIVATE placement/hand.c placement/simulated.c placement/subjects.c
                 placement/table.c placement/trial.c)
  return()
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
target_sources(yoke-bench PRIVATE measure.c yoke_runner.c batch/idle.c batch/suite.c
               kernels/suite.c stencil/suite.c peers/openmp.c peers/openmp_kernels.c
               stencil/slabs.c peers/openmp_stencils.c placement/real.c)
target_link_libraries(yoke-bench PRIVATE OpenMP::OpenMP_C)
yoke_add_kernels(yoke-bench bench.kernel.h ../examples/transpose/transpose.kernel.h
                 ../examples/scan/scan.kernel.h ../examples/alignment/alignment.kernel.h
                 ../examples/flow/flow.kernel.h ../examples/phases/phases.kernel.h
                 ../examples/advection/advection.kernel.h)

target_sources(yoke-bench PRIVATE krylov/race.c krylov/suite.c krylov/summary.c krylov/system.c
               krylov/yoke_solver.c peers/cpu_blas.c peers/textbook.c peers/textbook_methods.c)
target_link_libraries(yoke-bench PRIVATE yoke_formats PkgConfig::OpenBLAS)

target_sources(yoke-bench PRIVATE cholesky/batch_suite.c cholesky/memory.c cholesky/race.c
               cholesky/stage.c cholesky/tile_suite.c cholesky/yoke_runs.c peers/lapack.c)

# The peers get what Yoke's CPU kernels get.
set(peer_options -O3 -funroll-loops -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND peer_options -mprefer-vector-width=512)
endif()
set_source_files_properties(peers/cpu_blas.c peers/openmp_kernels.c peers/openmp_stencils.c
                            PROPERTIES COMPILE_OPTIONS "${peer_options}")

if(YOKE_HAS_OPENCL)
  target_sources(yoke-bench PRIVATE peers/opencl.c peers/opencl_memory.c)
  yoke_embed_text(yoke-bench stencil_kernels_text peers/stencil_kernels.h)
  target_link_libraries(yoke-bench PRIVATE PkgConfig::OpenCL)
endif()

if(YOKE_HAS_CUDA)
  add_library(cuda_kernels OBJECT peers/cuda_kernels.cu peers/cuda_padding.cu peers/cuda_stencils.cu
              peers/multi_stream.cu)
  target_link_libraries(cuda_kernels PRIVATE Yoke::yoke)
  target_include_directories(cuda_kernels PRIVATE . ../examples)
  set_target_properties(cuda_kernels PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  set_target_properties(yoke-bench PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  target_sources(yoke-bench PRIVATE peers/cuda.c peers/cuda_blas.c peers/cuda_memory.c
                 peers/cusolver.c)
  target_link_libraries(yoke-bench PRIVATE cuda_kernels CUDA::cudart CUDA::cublas CUDA::cusolver
                        CUDA::cusparse)
endif()
