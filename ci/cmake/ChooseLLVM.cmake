# Finds the LLVM that RMSTRUCT_LLVM or LLVM_DIR names, or else the newest supported one.

set(supported 22 21 20 19)
set(RMSTRUCT_LLVM "" CACHE STRING "The major version of LLVM, if not the newest that is installed")
set(choice "one from 19 to 22")
if(RMSTRUCT_LLVM AND NOT RMSTRUCT_LLVM IN_LIST supported)
  message(FATAL_ERROR "RMSTRUCT_LLVM is ${RMSTRUCT_LLVM}, but must be ${choice}")
endif()

set(wanted ${supported})
if(RMSTRUCT_LLVM)
  set(wanted ${RMSTRUCT_LLVM})
elseif(LLVM_DIR)
  # Asking for a version would pass over this folder in silence if it held another.
  find_package(LLVM REQUIRED CONFIG)
endif()
foreach(version IN LISTS wanted)
  if(NOT LLVM_FOUND)
    # LLVM's package matches only if the minor version does too.
    find_package(LLVM ${version}.1 QUIET CONFIG HINTS /usr/lib/llvm-${version})
  endif()
endforeach()

if(NOT LLVM_FOUND)
  list(GET wanted 0 version)
  message(FATAL_ERROR "Cannot find LLVM ${version}: install llvm-${version}-dev, or set LLVM_DIR")
elseif(NOT LLVM_VERSION_MAJOR IN_LIST supported)
  message(FATAL_ERROR "${LLVM_DIR} holds LLVM ${LLVM_VERSION_MAJOR}, but ${choice} is needed")
endif()
message(STATUS "Using LLVM ${LLVM_PACKAGE_VERSION} from ${LLVM_DIR}")

# The tools compile source with the clang library of that LLVM. The pass does without. Debian's
# CMake package for clang would demand every one of clang's tools.
find_path(RMSTRUCT_CLANG_HEADERS clang/AST/Expr.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
find_library(RMSTRUCT_CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
if(RMSTRUCT_CLANG_HEADERS AND RMSTRUCT_CLANG_LIBRARY)
  set(RMSTRUCT_HAS_CLANG ON)
else()
  message(STATUS "Leaving out all but the plugin and the library: install "
    "libclang-${LLVM_VERSION_MAJOR}-dev and libclang-cpp${LLVM_VERSION_MAJOR}-dev")
endif()
