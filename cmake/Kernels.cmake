# lattask_add_kernels(TARGET [CHECKED] [VECTORIZED] FILE...)
#
# Compiles files of site functions into TARGET, once for each precision and for each SIMD width and GPU that lattask
# itself was built for, with the flags that keep the bits. They get TARGET's include folders, definitions and options.
#
#   CHECKED     On CPUs, every access is held to what its operand declares. A sanitized lattask always does so.
#   VECTORIZED  GCC may vectorize the SIMD kernels' scalar loops. It then fuses products that are not in `real`, so
#               the object code must be searched for those.
#
# This file is installed. What it knows of the library's build is in the global properties LATTASK_KERNEL_*.
include_guard(GLOBAL)

# A macro, since a function cannot enable a language.
macro(lattask_add_kernels)
  get_property(_lattask_nvcc GLOBAL PROPERTY LATTASK_KERNEL_NVCC)
  if(_lattask_nvcc AND NOT CMAKE_CUDA_COMPILER_LOADED)
    if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND EXISTS "${_lattask_nvcc}")
      set(CMAKE_CUDA_COMPILER "${_lattask_nvcc}" CACHE FILEPATH "CUDA compiler")
    endif()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS}) # an older CMake finds no default in CUDA 13
      get_property(CMAKE_CUDA_ARCHITECTURES GLOBAL PROPERTY LATTASK_KERNEL_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "CUDA architectures")
    endif()
    include(CheckLanguage)
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
      enable_language(CUDA)
    else()
      message(WARNING "There is no nvcc, so lattask's kernels in ${ARGV0} will run on CPUs only.")
    endif()
  endif()
  if(_lattask_nvcc AND CMAKE_CUDA_COMPILER_LOADED AND NOT TARGET CUDA::cudart)
    find_package(CUDAToolkit REQUIRED)
  endif()
  _lattask_add_kernels(${ARGV})
endmacro()

# A source's language is the same for all targets of a folder, so nvcc gets a file that includes it.
function(_lattask_wrap_for_cuda folder list)
  set(wrappers)
  foreach(source IN LISTS ${list})
    file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    string(REGEX REPLACE "[./]+" "_" name ${name})
    file(REAL_PATH ${source} source)
    file(RELATIVE_PATH path ${folder} ${source})
    file(CONFIGURE OUTPUT ${folder}/${name}.cu CONTENT "#include \"@path@\"\n" @ONLY)
    list(APPEND wrappers ${folder}/${name}.cu)
  endforeach()
  set(${list} ${wrappers} PARENT_SCOPE)
endfunction()

function(_lattask_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 kernels "CHECKED;VECTORIZED" "" "")
  if(NOT TARGET ${target} OR NOT kernels_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lattask_add_kernels() takes a target that exists, and then its files of site functions.")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
    message(FATAL_ERROR "lattask_add_kernels() takes a program, or a static, shared or module library, but ${target} is none.")
  endif()
  foreach(setting WIDTHS NVCC ARCHITECTURES INCLUDE SANITIZED)
    get_property(${setting} GLOBAL PROPERTY LATTASK_KERNEL_${setting})
  endforeach()

  set(stem ${target})
  while(TARGET ${stem}_kernels) # from an earlier call
    string(APPEND stem _more)
  endwhile()

  set(sources_64)
  set(sources_16)
  foreach(source IN LISTS kernels_UNPARSED_ARGUMENTS)
    get_filename_component(source ${source} ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    list(APPEND sources_64 ${source})
    file(STRINGS ${source} with_half REGEX "^#define WITH_HALF_PRECISION")
    if(with_half)
      list(APPEND sources_16 ${source})
    endif()
  endforeach()

  set(devices ${WIDTHS})
  set(libraries m)
  if(NVCC AND CMAKE_CUDA_COMPILER_LOADED)
    list(APPEND devices cuda) # last, since it replaces the sources
    # A kernel is known only to the CUDA runtime that it was linked with, and lattask and StarPU use the shared one.
    set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
    list(APPEND libraries CUDA::cudart)
    get_target_property(own_architectures ${target} CUDA_ARCHITECTURES)
    if(NOT own_architectures) # it was made before CUDA was enabled
      set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${ARCHITECTURES}")
    endif()
  endif()
  # target_link_libraries() would force its signature on the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
  if(type STREQUAL STATIC_LIBRARY)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
  endif()

  add_library(${stem}_kernels INTERFACE)
  target_include_directories(${stem}_kernels INTERFACE ${INCLUDE} $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${stem}_kernels INTERFACE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  foreach(device portable avx2 avx512 cuda)
    string(TOUPPER ${device} name)
    target_compile_definitions(${stem}_kernels INTERFACE LT_BUILDS_${name}=$<IN_LIST:${device},$<1:${devices}>>)
  endforeach()

  # Every multiply-add must be one that the source asks for, and GCC's vectorizer makes its own whatever it is told.
  # A float that widened by accident would round differently from its SIMD twin.
  set(exact -fno-fast-math -ffp-contract=off -fno-math-errno -Wdouble-promotion -Werror=incompatible-pointer-types)
  set(vectorizer)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    list(APPEND exact -fno-tree-loop-vectorize -fno-tree-slp-vectorize)
    if(kernels_VECTORIZED)
      set(vectorizer -ftree-loop-vectorize -ftree-slp-vectorize)
    endif()
  endif()
  if(SANITIZED) # debug information for variables would triple the time to compile, and checks of their scopes double it
    list(APPEND exact -O2 -g1 -fno-sanitize-address-use-after-scope)
  endif()
  set(portable_options ${exact})
  set(avx2_options ${exact} ${vectorizer} -mavx2 -mfma -DLT_SIMD_BYTES=32)
  set(avx512_options ${exact} ${vectorizer} -mavx512f -mavx512dq -mfma -DLT_SIMD_BYTES=64)
  set(cuda_options -fmad=false -ftz=false -prec-div=true -prec-sqrt=true)

  foreach(device IN LISTS devices)
    if(device STREQUAL cuda)
      file(REAL_PATH ${CMAKE_CURRENT_BINARY_DIR} folder)
      _lattask_wrap_for_cuda(${folder}/${stem}_cuda sources_64)
      _lattask_wrap_for_cuda(${folder}/${stem}_cuda sources_16)
    endif()
    set(sources_32 ${sources_64})
    list(JOIN ${device}_options " " options) # as one group, from which CMake drops no flag that has come before
    foreach(bits 64 32 16)
      if(NOT sources_${bits})
        continue()
      endif()
      set(name ${stem}_${device}_${bits})
      add_library(${name} OBJECT ${sources_${bits}})
      set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_STANDARD 11)
      target_link_libraries(${name} PRIVATE ${stem}_kernels)
      target_compile_definitions(${name} PRIVATE LT_TARGET=${device} LT_BITS=${bits})
      target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3> $<TARGET_PROPERTY:${target},COMPILE_OPTIONS> "SHELL:${options}")
      if(device STREQUAL cuda)
        set_target_properties(${name} PROPERTIES CUDA_STANDARD 17 CUDA_ARCHITECTURES "${ARCHITECTURES}")
      elseif(kernels_CHECKED OR SANITIZED)
        target_compile_definitions(${name} PRIVATE LT_CHECKED)
      endif()
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}>)
    endforeach()
  endforeach()
  list(GET devices 0 first)
  target_compile_definitions(${stem}_${first}_64 PRIVATE LT_DESCRIBES_CODELETS)
endfunction()
