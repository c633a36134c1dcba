# A toolchain file for the compiler in the `ziglang` package, which brings a C library for each target.
# Set Python_EXECUTABLE, and ZIG_TARGET to wasm32-wasi, aarch64-linux-musl or arm-linux-musleabihf, for example.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET ZIG_CPU Python_EXECUTABLE)
set(ZIG_CPU baseline CACHE STRING "The processor, as zig names it")
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${ZIG_TARGET})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  set(CMAKE_SYSTEM_NAME Generic)
else()
  set(CMAKE_SYSTEM_NAME Linux)
endif()
# zig compiles its C library anew for each set of flags, so CMake's own checks get those of the build.
set(CMAKE_C_COMPILER ${Python_EXECUTABLE} -m ziglang cc --target=${ZIG_TARGET} -mcpu=${ZIG_CPU} -O3 -g0 -s)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)  # zig's linker lacks the option for that
