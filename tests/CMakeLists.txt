# Every <folder>/test_<topic>.c is the executable tests/bin/test_<folder>_<topic> and the CTest test
# <folder>/<topic>. The other sources in its folder are linked into it.

find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

set(environment)
set(timeout 600)
if(LATTASK_REFERENCE_DIR)
  get_filename_component(reference_dir "${LATTASK_REFERENCE_DIR}" ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
  list(APPEND environment "LATTASK_REFERENCE_DIR=${reference_dir}")
endif()
if(LATTASK_SANITIZE)
  set(timeout 3600)
  # hwloc's PCI plugin leaks, and is unloaded before a suppression could name it. HWLOC_COMPONENTS would leave it
  # out too, but makes hwloc ignore HWLOC_SYNTHETIC.
  list(APPEND environment HWLOC_PLUGINS_BLACKLIST=hwloc_pci)
  list(APPEND environment
       "LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp'"
       "TSAN_OPTIONS=halt_on_error=1:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/races.supp'")
endif()

# Real copies between memory nodes expose wrong access modes and missing halos without a GPU.
set(two_memory_nodes
    "HWLOC_SYNTHETIC=pack:2 [numa(memory=4000000000)] core:1 pu:1" STARPU_USE_NUMA=1 LATTASK_TEST_DEVICES=cpu)

# The reference multiplies some 1e8 finite matrices, which under the sanitizers would outlast all the rest.
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.c)
set_source_files_properties(${reference_sources} PROPERTIES COMPILE_OPTIONS
                            "-O3;${LATTASK_VECTORIZED};-fno-sanitize=all;$<$<C_COMPILER_ID:GNU>:-fcx-limited-range>")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources} ${reference_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE ${LATTASK_TARGET_DEFINITIONS})
target_link_libraries(test_support PUBLIC lattask_archive lattask_strict PkgConfig::CUNIT ZLIB::ZLIB m)

function(register_suite name command)
  add_test(NAME ${name} COMMAND ${command})
  set(variables "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache" ${environment} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} ENVIRONMENT "${variables}")
  if(name MATCHES "same_bits|solver|pion|ranks|gpus|python") # the longest start first
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()

function(skip_suite name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${name} ... skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source IN LISTS suites)
  get_filename_component(folder ${source} DIRECTORY)
  string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name ${source})
  string(REPLACE "/" "_" target test_${name})

  if(name MATCHES "^(apps/ranks|milc/ranks|runtime/ranks|operators/io/eigen_ranks)" AND NOT LATTASK_WITH_MPI)
    skip_suite(${name} "this build has no MPI")
    continue()
  elseif(name MATCHES "^(mock/|apps/gpus)" AND NOT LATTASK_CUDA)
    skip_suite(${name} "this build has no CUDA")
    continue()
  endif()

  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  add_executable(${target} ${source})
  string(REPLACE "/" "_" helper_library test_helpers_${folder})
  if(helpers AND NOT TARGET ${helper_library})
    add_library(${helper_library} OBJECT ${helpers})
    target_link_libraries(${helper_library} PRIVATE test_support)
  endif()
  if(helpers)
    target_link_libraries(${target} PRIVATE ${helper_library})
  endif()
  target_link_libraries(${target} PRIVATE test_support)

  if(folder MATCHES "^runtime")
    target_link_libraries(${target} PRIVATE PkgConfig::STARPU)
  elseif(folder STREQUAL milc)
    target_link_libraries(${target} PRIVATE lattask_milc_objects $<TARGET_NAME_IF_EXISTS:MPI::MPI_C>)
  elseif(folder MATCHES "^apps")
    target_link_libraries(${target} PRIVATE PkgConfig::JANSSON)
    add_dependencies(${target} lattask_command example_pion example_three_point
                     example_host_solve example_campaign example_own_codelet example_by_tile example_by_job
                     example_steps)
  endif()

  register_suite(${name} ${target})
  # What the eigensolver and deflation submit runs on two nodes in runtime/same_bits, and the last five move
  # nothing between nodes that others do not.
  if(name MATCHES "^(codelets|kernels/submit|operators|runtime|memory/allocations)"
     AND NOT name MATCHES "ranks|/eigen$|/deflation|/(elementary|rational|rhmc_plan|integrators|distributions)$")
    register_suite(${name}:two-nodes ${target} ${two_memory_nodes})
  endif()
endforeach()
set(failing_allocations LINKER:--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=strdup,--wrap=vasprintf)
target_link_options(test_helpers_memory INTERFACE ${failing_allocations})
# These reach into the library.
target_link_libraries(test_helpers_operators_io PUBLIC PkgConfig::STARPU)
target_link_libraries(test_memory_allocations PRIVATE PkgConfig::STARPU)
target_link_libraries(test_operators_multigrid_levels PRIVATE PkgConfig::STARPU)
target_link_libraries(test_operators_operators PRIVATE PkgConfig::STARPU)
target_link_libraries(test_operators_dynamics_gauge_action PRIVATE PkgConfig::JANSSON)
target_link_libraries(test_helpers_milc PRIVATE lattask_milc_objects)
target_link_libraries(test_helpers_apps PRIVATE PkgConfig::JANSSON)
target_compile_definitions(test_helpers_apps PRIVATE LATTASK_COMMAND="$<TARGET_FILE:lattask_command>")
add_executable(lattask_short_of_memory ${PROJECT_SOURCE_DIR}/apps/cli/main.c memory/allocator.c memory/command/choice.c)
target_include_directories(lattask_short_of_memory PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(lattask_short_of_memory PRIVATE lattask_commands lattask_archive)
target_link_options(lattask_short_of_memory PRIVATE ${failing_allocations},--wrap=app_new)
target_compile_definitions(test_apps_allocations PRIVATE LATTASK_SHORT_OF_MEMORY="$<TARGET_FILE:lattask_short_of_memory>")
add_dependencies(test_apps_allocations lattask_short_of_memory)
target_compile_definitions(test_runtime_guest PRIVATE $<$<BOOL:${LATTASK_CUDA}>:WITH_CUDA>)
add_library(counting_step MODULE apps/plug_ins/counting.c)
target_link_libraries(counting_step PRIVATE lattask lattask_strict)
target_compile_definitions(test_apps_studies PRIVATE COUNTING_STEP="$<TARGET_FILE:counting_step>")
add_dependencies(test_apps_studies counting_step)
target_link_libraries(test_apps_analysis PRIVATE HDF5::HDF5)
if(LATTASK_WITH_MPI)
  add_dependencies(test_apps_ranks example_host_blocks)
  target_link_libraries(test_operators_io_eigen_ranks PRIVATE MPI::MPI_C)
  target_link_libraries(test_runtime_ranks PRIVATE MPI::MPI_C)
  target_link_libraries(test_runtime_ranks_graph PRIVATE MPI::MPI_C)
  target_link_libraries(test_runtime_ranks_sea_quarks PRIVATE MPI::MPI_C)
endif()

add_test(NAME bootstrap COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bootstrap/check)

if(LATTASK_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  register_suite(python "Python::Interpreter;-m;pytest;${CMAKE_CURRENT_SOURCE_DIR}/python"
                 PYTHONPATH=${PROJECT_BINARY_DIR}/python LATTASK_COMMAND=$<TARGET_FILE:lattask_command>)
endif()

if(LATTASK_CUDA)
  add_subdirectory(mock)
endif()
add_subdirectory(fuzz)
add_subdirectory(kernels)
add_subdirectory(release)
