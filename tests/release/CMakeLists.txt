# The programs of each release that has a record, built with its headers and with today's, on today's library.

# Its source is in the record, or else among the release's examples, as a file or as a folder with a kernel.
function(add_released_program target name include)
  set(example ${released}/apps/examples/${name})
  file(GLOB source ${record}/${name}.c ${example}.c ${example}/main.c)
  add_executable(${target} ${source})
  target_include_directories(${target} BEFORE PRIVATE ${include})
  if(EXISTS ${example}/kernel.c)
    set_property(GLOBAL PROPERTY LATTASK_KERNEL_INCLUDE ${include})
    lattask_add_kernels(${target} ${example}/kernel.c)
    set_property(GLOBAL PROPERTY LATTASK_KERNEL_INCLUDE ${PROJECT_SOURCE_DIR}/include)
  endif()
  target_link_libraries(${target} PRIVATE lattask lattask::starpu ZLIB::ZLIB m)
  add_dependencies(test_apps_release ${target})
endfunction()

function(add_released_module target source)
  add_library(${target} MODULE ${released}/apps/examples/${source})
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_include_directories(${target} BEFORE PRIVATE ${released}/include)
  target_link_libraries(${target} PRIVATE ${ARGN})
  add_dependencies(test_apps_release ${target})
endfunction()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */interface.tar.gz)
foreach(interface IN LISTS interfaces)
  cmake_path(GET interface PARENT_PATH version)
  set(record ${CMAKE_CURRENT_SOURCE_DIR}/${version})
  set(released ${CMAKE_CURRENT_BINARY_DIR}/${version})
  file(ARCHIVE_EXTRACT INPUT ${record}/interface.tar.gz DESTINATION ${released})

  file(STRINGS ${record}/programs programs)
  list(TRANSFORM programs REPLACE " .*" "")
  foreach(name IN LISTS programs)
    add_released_program(released_${version}_${name}_old ${name} ${released}/include)
    add_released_program(released_${version}_${name}_new ${name} ${PROJECT_SOURCE_DIR}/include)
  endforeach()
  add_released_module(released_${version}_policy policy/by_tile.c lattask::starpu)
  if(NOT version STREQUAL 0.1) # which had no plug-ins, and is the suite's default
    add_released_module(released_${version}_steps steps/polyakov.c lattask m)
    register_suite(apps/release:${version} test_apps_release LATTASK_TEST_RELEASE=${version})
  endif()
endforeach()

target_compile_definitions(test_apps_workflow_migration PRIVATE RECORD="${CMAKE_CURRENT_SOURCE_DIR}/0.1")
target_link_libraries(test_apps_release PRIVATE HDF5::HDF5)
target_compile_definitions(test_apps_release PRIVATE RECORDS="${CMAKE_CURRENT_SOURCE_DIR}"
  PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" LIBRARY="$<TARGET_FILE:lattask>" WITH_CUDA=$<BOOL:${LATTASK_CUDA}>)
