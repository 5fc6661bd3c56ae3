cmake_minimum_required(VERSION 3.20)
project(mssc LANGUAGES CXX)

option(MSSC_PYTHON "Build the Python module" ON)
option(MSSC_OPENMP "Use OpenMP if the compiler has it" ON)
option(MSSC_STRICT "Treat compiler warnings as errors" OFF)
option(MSSC_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
set(MSSC_INSTRUCTIONS "" CACHE STRING "Some of baseline;avx2;avx512 (default: all that apply). The C++ tests use the first")
set(MSSC_OPENBLAS "" CACHE FILEPATH "SciPy's OpenBLAS library: builds the C++ tests and microbenchmarks")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

if(MSVC)
  add_compile_options(/utf-8 /bigobj)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    add_compile_options(/clang:-fno-math-errno /clang:-fopenmp-simd -Wno-pass-failed)
  else()
    # The simd directives must stay ignored: /openmp rejects them, and /openmp:experimental gives their loops
    # fast-math, which breaks the rounding margins.
    add_compile_options(/fp:precise /Zc:preprocessor /wd4068 /MP)
  endif()
else()
  # These let loops with square roots and selects vectorise. No result changes, as it would with fast-math.
  add_compile_options(-fno-math-errno -fno-trapping-math -fopenmp-simd -Wall -Wextra -Wshadow)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    add_compile_options(-Wno-pass-failed -Wcomma)
  else()
    # Each of these passes keeps some of the loops over lanes from vectorising.
    add_compile_options(-fno-loop-unroll-and-jam -fno-thread-jumps -fno-tree-sink)
  endif()
  if(MSSC_STRICT)
    add_compile_options(-Werror)
  endif()
  if(MSSC_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
  endif()
endif()

# Two of LLVM's own limits, each used only if the compiler knows it.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  include(CheckCXXCompilerFlag)
  # It unrolls a loop over lanes before the loop vectoriser sees it, and the core takes twice as long.
  # With this it unrolls only the few vector steps that are left afterwards.
  set(MSSC_LATE_UNROLLING "-mllvm -unroll-full-max-count=7")
  # Without this, Clang 14 keeps a strip's many sums on the stack.
  set(MSSC_SUMS_IN_REGISTERS "-mllvm -capture-tracking-max-uses-to-explore=1000")
  foreach(limit MSSC_LATE_UNROLLING MSSC_SUMS_IN_REGISTERS)
    check_cxx_compiler_flag("${${limit}}" ${limit}_KNOWN)
    if(${limit}_KNOWN)
      add_compile_options("SHELL:${${limit}}")
    endif()
  endforeach()
endif()

# The core is compiled once for each instruction set, and python/mssc/_core.py loads the best.
# No way of choosing within one library works with every compiler and system.
if(NOT MSSC_INSTRUCTIONS)
  include(CheckCXXSourceCompiles)
  # GCC on Windows misaligns wide vectors on the stack.
  check_cxx_source_compiles("
    #if !(defined(__x86_64__) || defined(_M_X64)) || defined(_M_ARM64EC) || (defined(__MINGW32__) && !defined(__clang__))
    #error
    #endif
    int main() {}" MSSC_X86_64)
  set(MSSC_INSTRUCTIONS baseline)
  if(MSSC_X86_64)
    list(APPEND MSSC_INSTRUCTIONS avx2 avx512)
  endif()
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL MSVC)
  set(flags_avx2 /arch:AVX2)
  set(flags_avx512 /arch:AVX512)
else()
  if(MSVC)
    set(driver /clang:)
  endif()
  set(flags_avx2 ${driver}-march=x86-64-v3)
  set(flags_avx512 ${driver}-march=x86-64-v4 ${driver}-mprefer-vector-width=512)
endif()

include_directories(cpp)

# Only these files start threads, and only they are compiled with OpenMP.
file(GLOB sources CONFIGURE_DEPENDS cpp/base/threads/*.cpp)
add_library(mssc_threads STATIC ${sources})
find_package(Threads REQUIRED)
target_link_libraries(mssc_threads PRIVATE Threads::Threads)
if(MSSC_OPENMP)
  find_package(OpenMP)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(mssc_threads PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER sources EXCLUDE REGEX "cpp/(python|base/threads)/[^/]*$")
foreach(set IN LISTS MSSC_INSTRUCTIONS)
  if(NOT set MATCHES "^(baseline|avx2|avx512)$")
    message(FATAL_ERROR "MSSC_INSTRUCTIONS may hold baseline, avx2 and avx512, but not '${set}'")
  endif()
  add_library(mssc_${set} STATIC EXCLUDE_FROM_ALL ${sources})
  target_compile_options(mssc_${set} PRIVATE ${flags_${set}})
  target_link_libraries(mssc_${set} PRIVATE mssc_threads)
  # This saves a third of an install. Other builds go without, and so notice a missing include.
  if(SKBUILD)
    target_precompile_headers(mssc_${set} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <functional> <map>
                              <memory> <numeric> <optional> <span> <string> <variant> <vector>)
  endif()
endforeach()

if(MSSC_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB bindings CONFIGURE_DEPENDS cpp/python/*.cpp)
  add_library(mssc_bindings OBJECT ${bindings})
  target_link_libraries(mssc_bindings PRIVATE pybind11::module)
  foreach(set IN LISTS MSSC_INSTRUCTIONS)
    pybind11_add_module(_core_${set} NO_EXTRAS $<TARGET_OBJECTS:mssc_bindings>)
    target_link_libraries(_core_${set} PRIVATE mssc_${set})
    install(TARGETS _core_${set} DESTINATION mssc)
  endforeach()
endif()

if(MSSC_OPENBLAS)
  list(GET MSSC_INSTRUCTIONS 0 tested)
  add_library(mssc_linked OBJECT tests/cpp/openblas.cpp)
  target_link_libraries(mssc_linked PUBLIC mssc_${tested} ${MSSC_OPENBLAS})
  file(GLOB tests CONFIGURE_DEPENDS tests/cpp/test_*.cpp)
  add_executable(mssc_tests ${tests})
  target_link_libraries(mssc_tests PRIVATE mssc_linked)
  add_executable(mssc_kernels bench/kernels.cpp)
  target_link_libraries(mssc_kernels PRIVATE mssc_linked)
endif()
