pkg_check_modules(AppLibraries REQUIRED IMPORTED_TARGET GLOBAL hwloc jansson libpng)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET GLOBAL zlib)

# Matrix Market files, for the benchmarks and the tests too.
set(format_sources failure.c formats/chunk_reader.c formats/entries.c formats/line_reader.c
    formats/market_parser.c formats/market_read.c formats/market_write.c formats/output_file.c)
add_library(yoke_formats STATIC ${format_sources} formats/decimal.cc)
set_target_properties(yoke_formats PROPERTIES CXX_STANDARD 23 CXX_SCAN_FOR_MODULES OFF)
target_include_directories(yoke_formats PUBLIC .)
target_link_libraries(yoke_formats PUBLIC Yoke::yoke PRIVATE PkgConfig::zlib Threads::Threads m)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c */*.c)
list(REMOVE_ITEM sources ${format_sources})
add_executable(yoke-cli ${sources})
set_target_properties(yoke-cli PROPERTIES OUTPUT_NAME yoke)
target_compile_definitions(yoke-cli PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke-cli PRIVATE yoke_formats PkgConfig::AppLibraries m)
