# How the core is compiled, for the Python package and the C library alike: its instruction sets, flags and Cython's run.

option(PFDP_CHECKED "Build with bounds checks and AddressSanitizer" OFF)

if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "pfdp's core uses vector types: build it with GCC or Clang (clang-cl on Windows)")
endif()

# Ask the compiler, not the host, so that a cross build gets its target's instruction sets.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" targets_x86_64)
set(builds baseline)
set(lanes_baseline 16)
if(targets_x86_64)
  list(APPEND builds avx2 avx512)
  set(lanes_avx2 32)
  set(lanes_avx512 64)
  set(flags_baseline -msse4.2 -mpopcnt)
  set(flags_avx2 -mavx2 -mfma -mbmi2)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
endif()

# No contraction: a fused multiply-add rounds differently, and results must not depend on the processor.
set(common_flags -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(MSVC)
  list(TRANSFORM common_flags PREPEND /clang:)
endif()
set(directives language_level=3,cdivision=True,wraparound=False,boundscheck=False,freethreading_compatible=True)
if(PFDP_CHECKED)
  set(sanitizers -fsanitize=address,bounds,float-cast-overflow,integer-divide-by-zero -fno-sanitize-recover=all)
  list(APPEND common_flags -O1 -g ${sanitizers})
  string(REPLACE boundscheck=False boundscheck=True directives ${directives})
endif()

cmake_path(SET source NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../src/pfdp)
file(GLOB_RECURSE parts CONFIGURE_DEPENDS ${source}/core/*)

# Writes `output`, the C of `pyx` for one of the `builds`. Further arguments are files that it depends on.
function(add_cython_output output pyx module build)
  math(EXPR floats "${lanes_${build}} / 4")
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${Python_EXECUTABLE} -m cython -X ${directives} -E LANES=${lanes_${build}},FLOATS=${floats}
            -I ${source} --module-name ${module} ${pyx} -o ${output}
    DEPENDS ${pyx} ${source}/_core.pyx ${parts} ${ARGN}
    VERBATIM)
endfunction()
