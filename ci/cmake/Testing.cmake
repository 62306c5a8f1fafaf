# Registers tests with CTest. A kind of test whose framework is not installed is left out, so that
# the pass builds with nothing but LLVM; ci/test installs them all.

enable_testing()

find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  message(STATUS "Leaving out the unit tests: install libgtest-dev")
endif()
find_program(RMSTRUCT_LIT NAMES lit lit.py NO_DEFAULT_PATH
  PATHS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
if(NOT RMSTRUCT_LIT)
  message(STATUS "Leaving out the lit tests: install llvm-${LLVM_VERSION_MAJOR}-tools")
endif()

# rmstruct_add_lit_suite(NAME FOLDER [SUBSTITUTIONS %key=value...])
# Runs the tests in FOLDER as ci/lit/lit.cfg.py describes. For a part of them:
#   lit -v build/lit/NAME --filter=REGEX
function(rmstruct_add_lit_suite name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" SUBSTITUTIONS)
  if(NOT RMSTRUCT_LIT)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH folder)
  set(suite ${PROJECT_BINARY_DIR}/lit/${name})
  configure_file(${PROJECT_SOURCE_DIR}/ci/lit/lit.site.cfg.py.in ${suite}/lit.site.cfg.py @ONLY)
  add_test(NAME ${name}
    COMMAND ${RMSTRUCT_LIT} --succinct --verbose --no-progress-bar --show-unsupported ${suite})
  set_tests_properties(${name} PROPERTIES LABELS lit TIMEOUT 900)
endfunction()

# rmstruct_add_unit_test(NAME SOURCES file... [LINK library...])
# Builds the GoogleTest executable build/unit/NAME.
function(rmstruct_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  if(NOT GTest_FOUND)
    return()
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} RmStructSettings LLVM GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()
