# An outside project that pulls lattask in from the git URL in LATTASK_URL.
cmake_minimum_required(VERSION 3.24)
project(outside C)

include(FetchContent)
FetchContent_Declare(lattask GIT_REPOSITORY ${LATTASK_URL} GIT_TAG ${LATTASK_TAG})
FetchContent_MakeAvailable(lattask)

add_executable(pion ${lattask_SOURCE_DIR}/apps/examples/pion.c)
target_link_libraries(pion PRIVATE lattask::lattask)

add_executable(wilson_loop ${lattask_SOURCE_DIR}/apps/examples/wilson_loop/main.c)
lattask_add_kernels(wilson_loop ${lattask_SOURCE_DIR}/apps/examples/wilson_loop/kernel.c)
target_link_libraries(wilson_loop PRIVATE lattask::lattask)
