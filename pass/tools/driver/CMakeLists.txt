# What every command-line tool shares. It needs LLVM, but not the pass.
add_library(RmStructDriver STATIC
  DeclaredSizes.cpp Files.cpp Input.cpp JSON.cpp Outputs.cpp Programs.cpp Progress.cpp ReadIR.cpp
  Tool.cpp)
target_include_directories(RmStructDriver PUBLIC
  ${PROJECT_SOURCE_DIR}/pass/tools ${PROJECT_SOURCE_DIR}/pass)
target_link_libraries(RmStructDriver PUBLIC RmStructSettings LLVM)
target_compile_definitions(RmStructDriver PRIVATE
  RMSTRUCT_VERSION="${PROJECT_VERSION}" RMSTRUCT_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")

rmstruct_add_unit_test(driver-unit SOURCES test/DriverTest.cpp LINK RmStructDriver)
rmstruct_add_lit_suite(driver test)
