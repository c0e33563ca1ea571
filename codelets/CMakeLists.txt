# Every codelet's source is compiled once for each target and precision (see site/lanes.h).
file(GLOB_RECURSE codelet_sources CONFIGURE_DEPENDS *.c)

function(lattask_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 kernels "" "" "OPTIONS")
  foreach(bits 64 32)
    set(name lattask_${target}_${bits})
    add_library(${name} OBJECT ${codelet_sources})
    target_link_libraries(${name} PRIVATE lattask_internal)
    target_include_directories(${name} SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
    target_compile_definitions(${name} PRIVATE LT_TARGET=${target} LT_BITS=${bits})
    target_compile_options(${name} PRIVATE ${kernels_OPTIONS})
    target_sources(lattask PRIVATE $<TARGET_OBJECTS:${name}>)
  endforeach()
endfunction()

# A float that widened by accident would round differently from its SIMD twin. Debug information for
# variables would triple the time that these heavily inlined sources take to compile.
set(cpu_options -fno-math-errno -Wdouble-promotion $<$<BOOL:${LATTASK_SANITIZE}>:-g1>)
lattask_add_kernels(portable OPTIONS ${cpu_options})
if(LATTASK_X86)
  lattask_add_kernels(avx2 OPTIONS ${cpu_options} -mavx2 -mfma -DLT_SIMD_BYTES=32)
  lattask_add_kernels(avx512 OPTIONS ${cpu_options} -mavx512f -mavx512dq -mfma -DLT_SIMD_BYTES=64)
endif()
if(LATTASK_CUDA)
  add_subdirectory(cuda)
endif()
