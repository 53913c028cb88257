pkg_check_modules(AppLibraries REQUIRED IMPORTED_TARGET GLOBAL hwloc jansson libpng)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_executable(yoke-cli ${sources})
set_target_properties(yoke-cli PROPERTIES OUTPUT_NAME yoke)
target_compile_definitions(yoke-cli PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
target_include_directories(yoke-cli PRIVATE .)
target_link_libraries(yoke-cli PRIVATE Yoke::yoke PkgConfig::AppLibraries m)
