# libpfdp, static and shared; or pfdp.wasm, for a toolchain that targets WebAssembly.
# The machine that builds needs Python with Cython. The library needs neither.
cmake_minimum_required(VERSION 3.22)
project(libpfdp LANGUAGES C)

option(PFDP_EXAMPLE "Build the example" ${PROJECT_IS_TOP_LEVEL})

find_package(Python 3.14 REQUIRED COMPONENTS Interpreter)
include(../../cmake/core.cmake)
list(REMOVE_ITEM builds avx512)  # it would add half to the library's size, and no phone has it

# Python's headers, with our pyconfig.h in place of the one for this machine. They include it from their own folder.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import Cython, sysconfig; print(sysconfig.get_path('include'), end='')"
  OUTPUT_VARIABLE python_headers COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${python_headers}/ DESTINATION python FILES_MATCHING PATTERN *.h PATTERN pyconfig.h EXCLUDE)

# Less copying of code by the compiler. None of this was measurably slower, whereas -Os takes twice as long.
check_symbol_exists(__wasm__ "" targets_wasm)
if(targets_wasm)
  list(APPEND common_flags -msimd128 "SHELL:-mllvm -unroll-runtime=false" "SHELL:-mllvm -unroll-allow-partial=false"
       "SHELL:-mllvm -inline-threshold=20")
elseif(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND common_flags -fno-ipa-cp-clone)
endif()

file(GLOB library_parts CONFIGURE_DEPENDS src/*.pxi)
foreach(build IN LISTS builds)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/library_${build}.c)
  add_cython_output(${output} ${CMAKE_CURRENT_SOURCE_DIR}/src/library.pyx pfdp_${build} ${build} ${library_parts})
  set_source_files_properties(${output} PROPERTIES HEADER_FILE_ONLY ON)  # seam.h includes it
  if(build STREQUAL baseline)
    add_library(pfdp_${build} OBJECT src/pfdp.c ${output})
  else()
    add_library(pfdp_${build} OBJECT src/avx2.c ${output})
  endif()
  set_target_properties(pfdp_${build} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(pfdp_${build} PRIVATE . src ${source}/core/support)
  target_include_directories(pfdp_${build} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/python)
  target_compile_definitions(
    pfdp_${build} PRIVATE NDEBUG LANES=${lanes_${build}} CYTHON_OUTPUT=<library_${build}.c>)
  target_compile_options(pfdp_${build} PRIVATE ${common_flags} ${flags_${build}})
  if(NOT targets_wasm)
    set_target_properties(pfdp_${build} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  list(APPEND objects $<TARGET_OBJECTS:pfdp_${build}>)
endforeach()

if(targets_wasm)
  # Screening alone: the linker drops what is not exported. The stack comes first in memory, so an overflow traps.
  set(exports
      malloc free pfdp_status_text pfdp_open_model pfdp_close_model pfdp_model_text pfdp_screen
      pfdp_open_burst pfdp_close_burst pfdp_add_frame pfdp_burst_answer)
  list(TRANSFORM exports PREPEND -Wl,--export=)
  add_executable(pfdp_wasm ${objects})
  set_target_properties(pfdp_wasm PROPERTIES OUTPUT_NAME pfdp SUFFIX .wasm LINKER_LANGUAGE C)
  target_link_options(pfdp_wasm PRIVATE -mexec-model=reactor -Wl,-z,stack-size=262144 ${exports})
  return()
endif()

add_library(pfdp_static STATIC ${objects})
add_library(pfdp SHARED ${objects})
foreach(library pfdp pfdp_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME pfdp LINKER_LANGUAGE C PUBLIC_HEADER pfdp.h)
  target_include_directories(${library} INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${library} PRIVATE m)
  target_link_options(${library} PUBLIC ${sanitizers})
endforeach()
# This fails the build if a Python symbol is left in the objects of either library. Apple's linker does so unasked.
if(NOT APPLE)
  target_link_options(pfdp PRIVATE LINKER:--no-undefined)
endif()
install(TARGETS pfdp pfdp_static)

if(PFDP_EXAMPLE)
  add_executable(screen example/screen.c)
  target_link_libraries(screen PRIVATE pfdp_static)
  install(TARGETS screen)
endif()
