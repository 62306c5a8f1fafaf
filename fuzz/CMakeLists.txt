add_subdirectory(structs)

add_library(RmStructCampaign STATIC
  campaign/Agenda.cpp
  campaign/Campaign.cpp
  campaign/Digest.cpp
  campaign/Examples.cpp
  campaign/Findings.cpp
  campaign/Identity.cpp
  campaign/KernelCounts.cpp
  campaign/Known.cpp
  campaign/ModeTrial.cpp
  campaign/Record.cpp
  campaign/Replays.cpp
  campaign/Status.cpp
  campaign/Summaries.cpp
  campaign/Sums.cpp
  campaign/Supervisor.cpp
  campaign/Worker.cpp
  campaign/WorkerProcess.cpp
  generate/Corpus.cpp
  generate/DrawnOptions.cpp
  generate/Modes.cpp
  generate/Programs.cpp
  triage/Cause.cpp
  triage/Checker.cpp
  triage/Culprit.cpp
  triage/Declarations.cpp
  triage/Edits.cpp
  triage/Failure.cpp
  triage/FaultTest.cpp
  triage/Guard.cpp
  triage/GuardRuntime.cpp
  triage/PlainCommands.cpp
  triage/Reducer.cpp
  triage/Report.cpp
  triage/SteadyValues.cpp
  triage/Traits.cpp
  triage/Triage.cpp
)
target_link_libraries(RmStructCampaign PUBLIC RmStructOracle RmStructStructsGenerator)

add_custom_target(built-commit
  COMMAND ${CMAKE_COMMAND} -DCHECKOUT=${PROJECT_SOURCE_DIR}
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/BuiltCommit.inc
    -P ${CMAKE_CURRENT_SOURCE_DIR}/commands/BuiltCommit.cmake
  BYPRODUCTS BuiltCommit.inc VERBATIM)

add_executable(rm-struct-campaign
  commands/Bisect.cpp
  commands/Compare.cpp
  commands/Git.cpp
  commands/Promote.cpp
  commands/Reduce.cpp
  commands/Replay.cpp
  commands/Run.cpp
  commands/Submit.cpp
  commands/rm-struct-campaign.cpp
)
# Its subcommands and options have the names of the library's types.
set_source_files_properties(commands/rm-struct-campaign.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(rm-struct-campaign PRIVATE RmStructCampaign)
target_include_directories(rm-struct-campaign PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(rm-struct-campaign built-commit)

rmstruct_add_lit_suite(campaign test SUBSTITUTIONS
  %faults=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/RmStructFaults.so
  %impostor=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/RmStructImpostor.so
  %planted=${PROJECT_SOURCE_DIR}/ci/planted-faults)
rmstruct_add_unit_test(campaign-unit
  SOURCES test/CampaignTest.cpp test/DeclarationsTest.cpp test/GuardTest.cpp test/ProverTest.cpp
  LINK RmStructCampaign)

# The counters live in a shared mapping (%c in LLVM_PROFILE_FILE), since the pass runs in forked
# children that never reach an exit handler. See ci/coverage.
option(RMSTRUCT_COVERAGE "Count the lines of pass/ that run (needs clang)" OFF)
if(RMSTRUCT_COVERAGE)
  target_compile_options(RmStructLib PRIVATE
    -fprofile-instr-generate -fcoverage-mapping "SHELL:-mllvm -runtime-counter-relocation")
  target_link_options(RmStructLib INTERFACE -fprofile-instr-generate)
endif()

add_subdirectory(fuzzer)
