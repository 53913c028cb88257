# Finds the libraries, and sets YOKE_HAS_CUDA and YOKE_HAS_OPENCL.

include(CheckSymbolExists)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(StarPU REQUIRED IMPORTED_TARGET GLOBAL starpu-1.4)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)

set(CMAKE_REQUIRED_INCLUDES ${StarPU_INCLUDE_DIRS})
check_symbol_exists(STARPU_USE_CUDA starpu_config.h STARPU_HAS_CUDA)
check_symbol_exists(STARPU_USE_OPENCL starpu_config.h STARPU_HAS_OPENCL)
unset(CMAKE_REQUIRED_INCLUDES)

set(YOKE_HAS_CUDA OFF)
if(YOKE_CUDA AND STARPU_HAS_CUDA)
  find_package(CUDAToolkit 12.8)
  set(YOKE_HAS_CUDA ${CUDAToolkit_FOUND})
endif()

set(YOKE_HAS_OPENCL OFF)
if(YOKE_OPENCL AND STARPU_HAS_OPENCL)
  pkg_check_modules(OpenCL IMPORTED_TARGET OpenCL)
  pkg_check_modules(CLBlast IMPORTED_TARGET clblast)
  if(OpenCL_FOUND AND CLBlast_FOUND)
    set(YOKE_HAS_OPENCL ON)
  endif()
endif()
message(STATUS "Yoke's backends: CUDA ${YOKE_HAS_CUDA}, OpenCL ${YOKE_HAS_OPENCL}, CPU ON")
