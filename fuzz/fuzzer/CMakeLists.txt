add_library(RmStructMutator STATIC
  mutate/ModeMutations.cpp
  mutate/Mutator.cpp
  mutate/PreservingMutations.cpp
  mutate/RandomTypes.cpp
  mutate/Site.cpp
  mutate/StockMutations.cpp
  mutate/TypeMutations.cpp
  mutate/UseMutations.cpp
)
target_link_libraries(RmStructMutator PUBLIC RmStructCampaign)

rmstruct_add_unit_test(mutator-unit SOURCES test/MutatorTest.cpp LINK RmStructMutator)

add_executable(rm-struct-seeds rm-struct-seeds.cpp)
target_link_libraries(rm-struct-seeds PRIVATE RmStructCampaign)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=fuzzer,address,undefined)
check_cxx_source_compiles("extern \"C\" int LLVMFuzzerTestOneInput() { return 0; }"
  RMSTRUCT_HAS_LIBFUZZER)
if(NOT RMSTRUCT_HAS_LIBFUZZER)
  message(STATUS "Leaving out rm-struct-fuzzer: it needs clang and libclang-rt-${LLVM_VERSION_MAJOR}-dev")
  return()
endif()

# A second build of the pass, and of nothing else: coverage of the mutator would only mislead.
# Comparisons are not traced, since no mutation works on bytes.
set(instrumented -O1 -gline-tables-only ${sanitizers}
  -fsanitize-coverage=inline-8bit-counters,pc-table)
get_target_property(sources RmStructLib SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/pass/ REGEX "^[^/]")
rmstruct_add_precompiled_header(RmStructInstrumentedHeaders ${instrumented})
add_library(RmStructInstrumented OBJECT ${sources})
target_compile_options(RmStructInstrumented PRIVATE ${instrumented})
target_compile_definitions(RmStructInstrumented PRIVATE
  $<TARGET_PROPERTY:RmStructLib,COMPILE_DEFINITIONS>)
target_link_libraries(RmStructInstrumented PRIVATE RmStructLib)
target_precompile_headers(RmStructInstrumented REUSE_FROM RmStructInstrumentedHeaders)

add_executable(rm-struct-fuzzer rm-struct-fuzzer.cpp Examiner.cpp)
target_link_libraries(rm-struct-fuzzer PRIVATE RmStructMutator)
# The objects define every symbol of RmStructLib, so the linker takes nothing from that archive.
# ci/coverage only replays files, and wants the archive for its line counters.
if(NOT RMSTRUCT_COVERAGE)
  target_link_libraries(rm-struct-fuzzer PRIVATE RmStructInstrumented)
endif()
target_link_options(rm-struct-fuzzer PRIVATE -fsanitize=fuzzer ${sanitizers})

rmstruct_add_lit_suite(fuzzer test
  SUBSTITUTIONS %faults=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/RmStructFaults.so
    %fuzz=${PROJECT_SOURCE_DIR}/ci/fuzz)
