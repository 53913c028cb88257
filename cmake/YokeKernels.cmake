# yoke_add_kernels(<target> <file>... [DEFINES <NAME[=value]>...] [SUFFIX <text>])
#
# Embeds kernel files in <target>, checks their syntax, and defines a `struct yoke_kernel` for each
# YOKE_KERNEL in them. The target's own -D options and include folders apply. The files that a
# kernel includes in "quotes", or in <brackets> from within the project, are embedded and tracked.
#
# SUFFIX is added to the objects' names, so that one file can be added twice:
#
#   yoke_add_kernels(app axpy.kernel.h DEFINES real=float SUFFIX _f32)
#   yoke_add_kernels(app axpy.kernel.h DEFINES real=double SUFFIX _f64)

function(yoke_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUFFIX" "DEFINES")
  set(settings "set(SUFFIX \"${arg_SUFFIX}\")
set(TARGET_DEFINES [==[$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>]==])
set(TARGET_OPTIONS [==[$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>]==])
set(DEFINES [==[${arg_DEFINES}]==])
set(PROJECT_FOLDERS [==[${CMAKE_SOURCE_DIR};${CMAKE_BINARY_DIR}]==])
set(CONFIG \"$<UPPER_CASE:$<CONFIG>>\")
set(FLAGS [==[${CMAKE_C_FLAGS}]==])")
  foreach(config IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER ${config} config)
    string(APPEND settings "\nset(FLAGS_${config} [==[${CMAKE_C_FLAGS_${config}}]==])")
  endforeach()
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    _yoke_embed(${target} "${source}" "${arg_SUFFIX}" "${settings}")
  endforeach()
  target_link_libraries(${target} PRIVATE Yoke::headers)
endfunction()

# Defines `const char <symbol>[]` in <target> as the text of <source>.
function(yoke_embed_text target symbol source)
  _yoke_embed(${target} "${source}" "" "set(SYMBOL ${symbol})")
endfunction()

function(_yoke_embed target source suffix settings)
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  cmake_path(GET source STEM stem)
  string(MD5 unique "${source}")
  string(SUBSTRING ${unique} 0 8 unique)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded/${stem}${suffix}-${unique}.c")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/YokeEmbed.cmake")
  file(GENERATE OUTPUT "${output}.$<CONFIG>.cmake" CONTENT
"set(SOURCE [==[${source}]==])
set(OUTPUT [==[${output}]==])
set(INCLUDE_DIRECTORIES [==[$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>]==])
${settings}
" CONDITION "$<COMPILE_LANGUAGE:C>")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${output}.$<CONFIG>.cmake" -P "${script}"
    DEPENDS "${source}" "${script}" "${output}.$<CONFIG>.cmake"
    DEPFILE "${output}.d"
    COMMENT "Embedding ${stem}${suffix}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
