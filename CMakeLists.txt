cmake_minimum_required(VERSION 3.26)
project(pfdp LANGUAGES C)

option(PFDP_CHECKED "Build with bounds checks and AddressSanitizer" OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(SKBUILD_SABI_COMPONENT)
  set(stable_abi USE_SABI 3.11)
endif()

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

set(source ${CMAKE_CURRENT_SOURCE_DIR}/src/pfdp)
file(GLOB_RECURSE parts CONFIGURE_DEPENDS ${source}/core/*)
foreach(build IN LISTS builds)
  set(module _core_${build})
  math(EXPR floats "${lanes_${build}} / 4")
  add_custom_command(
    OUTPUT ${module}.c
    COMMAND Python::Interpreter -m cython -X ${directives} -E LANES=${lanes_${build}},FLOATS=${floats}
            --module-name pfdp.${module} ${source}/_core.pyx -o ${module}.c
    DEPENDS ${source}/_core.pyx ${parts}
    VERBATIM)
  python_add_library(${module} MODULE ${module}.c WITH_SOABI ${stable_abi})
  target_include_directories(${module} PRIVATE ${source}/core/support)
  target_compile_definitions(${module} PRIVATE LANES=${lanes_${build}})
  target_compile_options(${module} PRIVATE ${common_flags} ${flags_${build}})
  target_link_options(${module} PRIVATE ${sanitizers})
  install(TARGETS ${module} DESTINATION pfdp)
endforeach()
