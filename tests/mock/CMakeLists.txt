# The mock's functions lie in the executable, and so come before those of the real libcudart, for StarPU too.
target_link_libraries(test_helpers_mock PUBLIC CUDA::cudart PkgConfig::STARPU)
target_link_options(test_helpers_mock INTERFACE LINKER:--wrap=lt_tuner_run,--wrap=lt_mailbox_fill)

add_executable(lattask_on_mock ${PROJECT_SOURCE_DIR}/apps/cli/main.c)
target_link_libraries(lattask_on_mock PRIVATE lattask_commands lattask_archive test_helpers_mock)
add_dependencies(test_apps_gpus lattask_on_mock)
target_compile_definitions(test_apps_gpus PRIVATE LATTASK_ON_MOCK="$<TARGET_FILE:lattask_on_mock>")
target_link_libraries(test_apps_gpus PRIVATE PkgConfig::STARPU)
if(LATTASK_WITH_MPI)
  target_link_libraries(test_helpers_mock PRIVATE MPI::MPI_C)
  target_compile_definitions(test_helpers_mock PRIVATE WITH_MPI)
  target_compile_definitions(test_apps_gpus PRIVATE WITH_MPI)
endif()
