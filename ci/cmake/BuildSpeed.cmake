# Parsing LLVM's headers is most of a compilation, so all targets share one precompiled header,
# and ccache is used where it is installed.

set(RMSTRUCT_COMMON_HEADERS
  <llvm/ADT/DenseMap.h> <llvm/ADT/MapVector.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SetVector.h>
  <llvm/ADT/SmallString.h> <llvm/ADT/StringExtras.h> <llvm/IR/Constants.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/DiagnosticInfo.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h> <llvm/IR/InstVisitor.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
  <llvm/IR/Operator.h> <llvm/IR/PassManager.h> <llvm/Support/CommandLine.h> <llvm/Support/Error.h>
  <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>
  <llvm/Support/MemoryBuffer.h> <llvm/Support/Path.h> <llvm/Support/raw_ostream.h>
  <chrono> <map> <set>)

# A header compiled for a library serves an executable only if both use -fPIC.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # CMake's default also names the header's source, by a path that ccache cannot make relative.
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
endif()

find_program(RMSTRUCT_CCACHE ccache)
if(RMSTRUCT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths and the checksum file below let several checkouts share their objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1
    CCACHE_PCH_EXTSUM=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${RMSTRUCT_CCACHE})
endif()

add_custom_target(precompiled-headers)

# Adds the target NAME, which precompiles the common headers with the compiler options in ARGN.
function(rmstruct_add_precompiled_header name)
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE RmStructSettings)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_precompile_headers(${name} PRIVATE ${RMSTRUCT_COMMON_HEADERS})
  add_dependencies(precompiled-headers ${name})
  # The result holds absolute paths, so it is never cached, and ccache hashes its recipe instead.
  set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
  file(CONFIGURE
    OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/cmake_pch.hxx${CMAKE_PCH_EXTENSION}.sum
    CONTENT "${LLVM_PACKAGE_VERSION};${RMSTRUCT_COMMON_HEADERS};${ARGN}\n")
endfunction()

rmstruct_add_precompiled_header(RmStructHeaders)

# Gives the shared header to each target in and below FOLDER. A target with options that change
# the language, such as a sanitizer, reuses a header of its own or sets DISABLE_PRECOMPILE_HEADERS.
function(rmstruct_share_precompiled_header folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(own ${target} PRECOMPILE_HEADERS)
    get_target_property(reused ${target} PRECOMPILE_HEADERS_REUSE_FROM)
    if(NOT type MATCHES "INTERFACE|UTILITY" AND NOT own AND NOT reused)
      target_precompile_headers(${target} REUSE_FROM RmStructHeaders)
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    rmstruct_share_precompiled_header(${child})
  endforeach()
endfunction()
