cmake_minimum_required(VERSION 3.25)
project(rm-struct VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# A broken invariant must stop the pass before it can become a wrong program, in any kind of build.
option(RMSTRUCT_ASSERTIONS "Keep assertions on in optimised builds" ON)
if(RMSTRUCT_ASSERTIONS)
  foreach(kind IN ITEMS RELEASE RELWITHDEBINFO MINSIZEREL)
    string(REPLACE -DNDEBUG "" CMAKE_CXX_FLAGS_${kind} "${CMAKE_CXX_FLAGS_${kind}}")
  endforeach()
endif()

include(ci/cmake/ChooseLLVM.cmake)

# What every target shares: LLVM's headers and the warnings.
add_library(RmStructSettings INTERFACE)
separate_arguments(llvm_definitions NATIVE_COMMAND ${LLVM_DEFINITIONS})
target_include_directories(RmStructSettings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(RmStructSettings INTERFACE ${llvm_definitions} -Wall -Wextra -Werror)

include(ci/cmake/BuildSpeed.cmake)
include(ci/cmake/Testing.cmake)

# Each folder may use those before it.
add_subdirectory(pass)
if(RMSTRUCT_HAS_CLANG)
  add_subdirectory(oracle)
  add_subdirectory(fuzz)
  add_subdirectory(bench)
  add_subdirectory(corpus)
endif()

include(ci/cmake/Install.cmake)
rmstruct_share_precompiled_header(${PROJECT_SOURCE_DIR})
