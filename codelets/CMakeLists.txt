file(GLOB_RECURSE codelet_sources CONFIGURE_DEPENDS *.c)
add_compile_definitions(LT_CODELET_PREFIX=lt_)

foreach(source IN LISTS codelet_sources)
  file(STRINGS ${source} with_scalars REGEX "^SCALAR_CODELET")
  if(with_scalars)
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS ${LATTASK_AS_WRITTEN})
  endif()
  if(LATTASK_FUZZERS) # they parse nothing, and Clang takes minutes to instrument one
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -g0 -fno-sanitize=all)
  endif()
endforeach()

lattask_add_kernels(lattask_archive VECTORIZED ${codelet_sources})
