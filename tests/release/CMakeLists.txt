# Programs of release 0.1: its client and its examples, built with its headers and with today's, on today's library.
set(released ${CMAKE_CURRENT_BINARY_DIR}/0.1)
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/0.1/interface.tar.gz DESTINATION ${released})

function(add_released_program name source)
  foreach(headers old new)
    set(target released_${name}_${headers})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE lattask ${ARGN} m)
    add_dependencies(test_apps_release ${target})
  endforeach()
  target_include_directories(released_${name}_old BEFORE PRIVATE ${released}/include)
endfunction()

add_released_program(client 0.1/client.c ZLIB::ZLIB lattask_strict)
foreach(name pion host_solve campaign own_codelet)
  add_released_program(${name} ${released}/apps/examples/${name}.c lattask::starpu)
endforeach()
add_library(released_policy MODULE ${released}/apps/examples/policy/by_tile.c)
set_target_properties(released_policy PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_include_directories(released_policy BEFORE PRIVATE ${released}/include)
target_link_libraries(released_policy PRIVATE lattask::starpu)
add_dependencies(test_apps_release released_policy)

target_compile_definitions(test_apps_workflow_migration PRIVATE RECORD="${CMAKE_CURRENT_SOURCE_DIR}/0.1")
target_link_libraries(test_apps_release PRIVATE HDF5::HDF5)
target_compile_definitions(test_apps_release PRIVATE RECORD="${CMAKE_CURRENT_SOURCE_DIR}/0.1"
  PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" LIBRARY="$<TARGET_FILE:lattask>")
