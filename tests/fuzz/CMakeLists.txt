# Without LATTASK_FUZZERS these are only compiled, which keeps them in step with the code.
add_library(fuzz_input OBJECT input.c)
target_include_directories(fuzz_input PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_input PUBLIC lattask_archive lattask_strict)

set(fuzzers eigen_file gauge_file propagator_file workflow)
foreach(name IN LISTS fuzzers)
  if(LATTASK_FUZZERS)
    add_executable(fuzz_${name} ${name}.c)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.c)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE fuzz_input)
endforeach()
target_link_libraries(fuzz_eigen_file PRIVATE PkgConfig::STARPU)
target_link_libraries(fuzz_workflow PRIVATE lattask_commands)
target_link_options(fuzz_workflow PRIVATE LINKER:--wrap=glob64)

# Only the parsers steer the search: the runtime's branches depend on timing.
if(LATTASK_FUZZERS)
  file(GLOB_RECURSE parsers ${PROJECT_SOURCE_DIR}/operators/io/*.c)
  set_source_files_properties(${parsers} TARGET_DIRECTORY lattask_archive
                              PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  target_compile_options(lattask_commands PRIVATE -fsanitize=fuzzer-no-link)
endif()
