find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
find_package(HDF5 REQUIRED COMPONENTS C)

file(GLOB command_sources CONFIGURE_DEPENDS *.c bench/*.c workflow/*.c analysis/*.c lab/*.c)
add_executable(lattask_command ${command_sources})
set_target_properties(lattask_command PROPERTIES OUTPUT_NAME lattask)
target_include_directories(lattask_command PRIVATE .)
target_link_libraries(lattask_command PRIVATE
  lattask lattask_strict PkgConfig::JANSSON PkgConfig::YAML PkgConfig::DEFLATE HDF5::HDF5 Threads::Threads m)

if(LATTASK_STARPU_SIMULATES) # StarPU then has the main(), which spares SimGrid a thread for each worker
  target_compile_options(lattask_command PRIVATE -include starpu_simgrid_wrap.h -Wno-missing-prototypes)
  target_link_libraries(lattask_command PRIVATE PkgConfig::STARPU)
endif()

file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE lattask lattask_strict m)
endforeach()
target_link_libraries(example_own_codelet PRIVATE PkgConfig::STARPU)

add_library(example_by_tile MODULE examples/policy/by_tile.c)
set_target_properties(example_by_tile PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_include_directories(example_by_tile PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(example_by_tile PRIVATE lattask_strict PkgConfig::STARPU)

if(LATTASK_WITH_MPI)
  target_compile_definitions(lattask_command PRIVATE LT_HAVE_MPI)
  target_link_libraries(lattask_command PRIVATE MPI::MPI_C)
  add_executable(example_host_blocks examples/mpi/host_blocks.c)
  target_link_libraries(example_host_blocks PRIVATE lattask lattask_strict MPI::MPI_C m)
endif()
