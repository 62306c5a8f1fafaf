# What every command-line tool shares. It needs LLVM and clang, and of the pass only how IR holds
# what the front end finds.
set(RMSTRUCT_CLANG_SOURCES CompileCommands.cpp Decays.cpp FrontEnd.cpp PragmaLines.cpp
  PragmaScope.cpp PragmaWriter.cpp SynthesisMacro.cpp)
add_library(RmStructDriver STATIC ${RMSTRUCT_CLANG_SOURCES}
  Files.cpp Input.cpp JSON.cpp Outputs.cpp Programs.cpp Progress.cpp ReadIR.cpp Tool.cpp)
# Only these read clang's headers, whose names would clash with LLVM's in a batch.
set_source_files_properties(${RMSTRUCT_CLANG_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(RmStructDriver SYSTEM PRIVATE ${RMSTRUCT_CLANG_HEADERS})
target_include_directories(RmStructDriver PUBLIC
  ${PROJECT_SOURCE_DIR}/pass/tools ${PROJECT_SOURCE_DIR}/pass)
target_link_libraries(RmStructDriver PUBLIC RmStructSettings LLVM
  PRIVATE RmStructLib ${RMSTRUCT_CLANG_LIBRARY})
target_compile_definitions(RmStructDriver PRIVATE
  RMSTRUCT_VERSION="${PROJECT_VERSION}" RMSTRUCT_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")

rmstruct_add_unit_test(driver-unit SOURCES test/DriverTest.cpp LINK RmStructDriver)
rmstruct_add_lit_suite(driver test)
