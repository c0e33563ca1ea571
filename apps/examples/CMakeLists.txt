# A project of its own as well: a copy of this folder builds against an installed lattask.
cmake_minimum_required(VERSION 3.24)
project(lattask_examples C)
if(NOT TARGET lattask::lattask)
  find_package(lattask 0.1 REQUIRED)
endif()
if(TARGET lattask_strict)
  link_libraries(lattask_strict)
endif()

foreach(name pion three_point host_solve campaign own_codelet)
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE lattask::lattask m)
endforeach()
target_link_libraries(example_own_codelet PRIVATE lattask::starpu)

add_executable(example_wilson_loop wilson_loop/main.c)
lattask_add_kernels(example_wilson_loop wilson_loop/kernel.c)
target_link_libraries(example_wilson_loop PRIVATE lattask::lattask)

add_executable(example_laplacian laplacian/main.c)
lattask_add_kernels(example_laplacian laplacian/kernel.c)
target_link_libraries(example_laplacian PRIVATE lattask::lattask m)

add_library(example_by_tile MODULE policy/by_tile.c)
set_target_properties(example_by_tile PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(example_by_tile PRIVATE lattask::starpu)

add_library(example_steps MODULE steps/polyakov.c)
set_target_properties(example_steps PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(example_steps PRIVATE lattask::lattask m)

add_library(example_moving_pion MODULE steps/moving_pion.c)
set_target_properties(example_moving_pion PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(example_moving_pion PRIVATE lattask::lattask)
add_dependencies(example_steps example_moving_pion)

if(LATTASK_WITH_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  add_executable(example_host_blocks mpi/host_blocks.c)
  target_link_libraries(example_host_blocks PRIVATE lattask::lattask MPI::MPI_C m)
  target_link_libraries(example_wilson_loop PRIVATE MPI::MPI_C)
  set_source_files_properties(wilson_loop/main.c PROPERTIES COMPILE_DEFINITIONS WITH_MPI)
endif()
