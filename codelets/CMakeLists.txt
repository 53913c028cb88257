# The ready-made codelets are part of the library.
add_library(yoke_codelets OBJECT stencil/hotspot.c)
set_target_properties(yoke_codelets PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden)
target_include_directories(yoke_codelets PRIVATE include ../runtime)
target_link_libraries(yoke_codelets PRIVATE PkgConfig::StarPU)
yoke_add_kernels(yoke_codelets stencil/hotspot.kernel.h)

target_link_libraries(yoke PRIVATE yoke_codelets)
target_include_directories(yoke INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
