# The ready-made codelets are part of the library.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(yoke_codelets OBJECT ${sources})
set_target_properties(yoke_codelets PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden)
target_include_directories(yoke_codelets PRIVATE include ../runtime)
target_link_libraries(yoke_codelets PRIVATE PkgConfig::StarPU)
file(GLOB kernels CONFIGURE_DEPENDS */*.kernel.h)
yoke_add_kernels(yoke_codelets ${kernels})
file(GLOB kernels CONFIGURE_DEPENDS cholesky/*.kernel.h)
yoke_add_kernels(yoke_codelets ${kernels} DEFINES REAL=float SUFFIX _f32)
yoke_add_kernels(yoke_codelets cholesky/batch_factor.kernel.h DEFINES NARROW SUFFIX _narrow)
yoke_add_kernels(yoke_codelets cholesky/batch_factor.kernel.h DEFINES NARROW REAL=float
                 SUFFIX _narrow_f32)
foreach(form plain registers cache)
  yoke_embed_text(yoke_codelets yoke_${form}_form stencil/forms/${form}.h)
endforeach()
yoke_embed_text(yoke_codelets yoke_collect_text stencil/forms/collect.h)

target_link_libraries(yoke PRIVATE yoke_codelets)
target_include_directories(yoke INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
