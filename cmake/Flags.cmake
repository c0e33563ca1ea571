# The same bits on every device need every multiply-add to be one that the source asks for.
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-fast-math;-ffp-contract=off>" $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>)
# GCC's vectorizer fuses complex products all the same, wherever -march allows it. So it is off, but for code that
# computes in explicit vectors, or whose bits do not matter.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(LATTASK_AS_WRITTEN -fno-tree-loop-vectorize -fno-tree-slp-vectorize)
  set(LATTASK_VECTORIZED -ftree-loop-vectorize -ftree-slp-vectorize)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${LATTASK_AS_WRITTEN}>")
endif()
add_compile_options($<$<CONFIG:>:-O3>) # within a project that has chosen no build type

add_library(lattask_strict INTERFACE)
target_compile_options(lattask_strict INTERFACE
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wconversion;-Wshadow;-Wmissing-prototypes>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wconversion>")
if(LATTASK_WERROR)
  target_compile_options(lattask_strict INTERFACE
    $<$<COMPILE_LANGUAGE:C>:-Werror> "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

if(LATTASK_SANITIZE)
  if(LATTASK_SANITIZE STREQUAL thread)
    set(sanitizers -fsanitize=thread)
  else()
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${sanitizers};-O1;-g;-fno-omit-frame-pointer>")
  add_link_options(${sanitizers})
endif()
