# All that a kernel file needs.
add_library(yoke_headers INTERFACE)
add_library(Yoke::headers ALIAS yoke_headers)
target_include_directories(yoke_headers INTERFACE include)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c */*/*.c)
list(FILTER sources EXCLUDE REGEX "/(calibrator|plugin)\\.c$")
add_library(yoke SHARED ${sources})
add_library(Yoke::yoke ALIAS yoke)
set_target_properties(yoke PROPERTIES C_VISIBILITY_PRESET hidden SOVERSION 0)
if(NOT YOKE_SANITIZE)
  # An insert crosses a dozen small files.
  set_target_properties(yoke PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
target_include_directories(yoke PRIVATE .)
target_link_libraries(yoke PUBLIC Yoke::headers PkgConfig::StarPU
                           PRIVATE PkgConfig::xxHash Threads::Threads m ${CMAKE_DL_LIBS})
yoke_embed_text(yoke yoke_language_text include/yoke/language.h)
yoke_embed_text(yoke yoke_describe_text include/yoke/language/describe.h)

add_library(yoke_sched MODULE plugin.c)
target_link_libraries(yoke_sched PRIVATE yoke)
# StarPU closes a plug-in whenever it lacks a name, even while one of its policies runs.
target_link_options(yoke_sched PRIVATE LINKER:-z,nodelete)

add_executable(yoke-calibrate calibrator.c)
set_target_properties(yoke-calibrate PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(yoke-calibrate PRIVATE PkgConfig::StarPU)
add_dependencies(yoke yoke-calibrate)
