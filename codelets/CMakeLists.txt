# Every codelet's source is compiled once for each target and precision (see site/lanes.h).
file(GLOB_RECURSE codelet_sources CONFIGURE_DEPENDS *.c)

# For arithmetic on plain numbers: GCC 12's vectorizer fuses complex products, despite -ffp-contract=off.
set(as_written -fno-tree-vectorize)

set(sources_64 ${codelet_sources})
set(sources_32 ${codelet_sources})
foreach(source IN LISTS codelet_sources)
  file(STRINGS ${source} with_half REGEX "^#define WITH_HALF_PRECISION")
  if(with_half)
    list(APPEND sources_16 ${source})
  endif()
  file(STRINGS ${source} with_scalars REGEX "^SCALAR_CODELET")
  if(with_scalars)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS ${as_written})
  endif()
endforeach()

function(lattask_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 kernels "" "" "OPTIONS")
  foreach(bits 64 32 16)
    set(name lattask_${target}_${bits})
    add_library(${name} OBJECT ${sources_${bits}})
    target_link_libraries(${name} PRIVATE lattask_internal)
    target_include_directories(${name} SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
    target_compile_definitions(${name} PRIVATE LT_TARGET=${target} LT_BITS=${bits})
    target_compile_options(${name} PRIVATE ${kernels_OPTIONS})
    target_sources(lattask_archive PRIVATE $<TARGET_OBJECTS:${name}>)
  endforeach()
endfunction()

# A float that widened by accident would round differently from its SIMD twin. Debug information for
# variables would triple the time that these heavily inlined sources take to compile, and checks of their
# scopes would double it.
set(cpu_options -fno-math-errno -Wdouble-promotion)
if(LATTASK_FUZZERS) # they parse nothing, and Clang takes minutes to instrument one
  list(APPEND cpu_options -O2 -g0 -fno-sanitize=all)
elseif(LATTASK_SANITIZE)
  list(APPEND cpu_options -O2 -g1 -fno-sanitize-address-use-after-scope)
endif()
lattask_add_kernels(portable OPTIONS ${cpu_options} ${as_written})
if(LATTASK_X86)
  lattask_add_kernels(avx2 OPTIONS ${cpu_options} -mavx2 -mfma -DLT_SIMD_BYTES=32)
  lattask_add_kernels(avx512 OPTIONS ${cpu_options} -mavx512f -mavx512dq -mfma -DLT_SIMD_BYTES=64)
endif()
if(LATTASK_CUDA)
  add_subdirectory(cuda)
endif()
