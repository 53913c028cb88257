pkg_check_modules(Criterion REQUIRED IMPORTED_TARGET criterion)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)

# The runtime's pure parts, compiled in, since the library hides them.
set(units batching/ledger.c batching/model.c batching/sequence.c kernels/geometry.c policies/heap.c
          policies/greedy/paths.c policies/greedy/placement.c policies/greedy/rules.c
          policies/greedy/timings.c)
list(TRANSFORM units PREPEND ../runtime/)
add_library(yoke_units OBJECT ${units})
# The linter checks them as part of the library.
set_target_properties(yoke_units PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(yoke_units PUBLIC ../runtime)
target_link_libraries(yoke_units PUBLIC Yoke::headers PkgConfig::StarPU m)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
add_executable(yoke-unit-tests ${unit_tests})
target_link_libraries(yoke-unit-tests PRIVATE yoke_units PkgConfig::Criterion)

# One suite, which runs on the backend that YOKE_BACKEND names.
file(GLOB sources CONFIGURE_DEPENDS apps/*.c cholesky/*.c krylov/*.c language/*.c runtime/*.c
     stencil/*.c support/*.c)
add_executable(yoke-tests ${sources} interop/host.c)
target_include_directories(yoke-tests PRIVATE . ../examples ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(yoke-tests PRIVATE "SHELL:-D FROM_AN_OPTION=7")
target_link_libraries(yoke-tests PRIVATE Yoke::yoke yoke_formats PkgConfig::Criterion
                                         PkgConfig::AppLibraries PkgConfig::OpenBLAS Threads::Threads m)

if(YOKE_HAS_OPENCL)
  target_sources(yoke-tests PRIVATE interop/opencl.c)
  set_source_files_properties(interop/opencl.c PROPERTIES COMPILE_DEFINITIONS CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(yoke-tests PRIVATE PkgConfig::OpenCL)
endif()
if(YOKE_HAS_CUDA)
  target_sources(yoke-tests PRIVATE interop/cuda.c interop/cuda_batch.c interop/nvrtc.c)
  target_link_libraries(yoke-tests PRIVATE CUDA::cudart CUDA::nvrtc)
  target_include_directories(yoke-tests PRIVATE ../codelets)
  foreach(part batch tiles)
    yoke_embed_text(yoke-tests cholesky_${part}_text
                    ../backends/cuda/overrides/cholesky/device/${part}.h)
  endforeach()
endif()

# Every kernel of the project, and a list of them, to be compiled for GPUs that are not here.
file(GLOB kernel_files CONFIGURE_DEPENDS */*.kernel.h ../bench/*.kernel.h
     ../codelets/*/*.kernel.h ../examples/*/*.kernel.h)
yoke_add_kernels(yoke-tests ${kernel_files})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
set(names "")
foreach(file IN LISTS kernel_files)
  file(STRINGS ${file} heads REGEX "^YOKE_KERNEL\\(")
  list(TRANSFORM heads REPLACE "^YOKE_KERNEL\\(([a-z_0-9]+).*" "X(\\1)")
  list(APPEND names ${heads})
endforeach()
list(JOIN names " " names)
file(CONFIGURE OUTPUT all_kernels.h CONTENT "#define ALL_KERNELS(X) ${names}\n")

yoke_add_kernels(yoke-tests stencil/scramble.h)
yoke_add_kernels(yoke-tests language/typed.h DEFINES real=float "WEIGHT(x)=(2 * x)" SUFFIX _f32)
yoke_add_kernels(yoke-tests language/typed.h DEFINES real=double "WEIGHT(x)=(3 * x)" SUFFIX _f64)

configure_file(run-tests ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/run-tests COPYONLY)
add_test(NAME all COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/run-tests)
