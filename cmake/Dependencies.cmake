# What the library needs. The command and the tests find their own.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(LibXml2 REQUIRED)
pkg_check_modules(STARPU REQUIRED IMPORTED_TARGET starpu-1.4)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${STARPU_INCLUDE_DIRS})
check_symbol_exists(STARPU_SIMGRID starpu_config.h LATTASK_STARPU_SIMULATES)
unset(CMAKE_REQUIRED_INCLUDES)

if(LATTASK_MPI)
  pkg_check_modules(STARPU_MPI IMPORTED_TARGET starpumpi-1.4)
endif()
if(LATTASK_MPI AND STARPU_MPI_FOUND)
  find_package(MPI REQUIRED COMPONENTS C)
  set(LATTASK_WITH_MPI ON)
endif()

if(LATTASK_CUDA)
  # Machine code for the H100, and PTX that the driver compiles for any other card from Turing on.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 90-real 75-virtual CACHE STRING "CUDA architectures")
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared) # the one that StarPU uses: the two share streams
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)

  set(CMAKE_REQUIRED_INCLUDES ${STARPU_INCLUDE_DIRS})
  check_symbol_exists(STARPU_USE_CUDA starpu_config.h LATTASK_STARPU_HAS_CUDA)
  unset(CMAKE_REQUIRED_INCLUDES)
  if(NOT LATTASK_STARPU_HAS_CUDA)
    unset(LATTASK_STARPU_HAS_CUDA CACHE)
    message(FATAL_ERROR "The StarPU in ${STARPU_PREFIX} has no CUDA. "
                        "Use ./bootstrap, which builds one that has, or pass -DLATTASK_CUDA=OFF.")
  endif()
endif()
