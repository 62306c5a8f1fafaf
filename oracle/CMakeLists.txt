find_path(RMSTRUCT_Z3_HEADERS z3.h REQUIRED)
find_library(RMSTRUCT_Z3_LIBRARY z3 REQUIRED)

add_library(RmStructOracle STATIC
  Bench.cpp
  Blame.cpp
  Flattening.cpp
  Judgement.cpp
  Modules.cpp
  Oracle.cpp
  Verdict.cpp
  checks/Census.cpp
  checks/Claims.cpp
  checks/KeptPragmas.cpp
  checks/MemoryAccess.cpp
  checks/Misalign.cpp
  checks/PointerRoots.cpp
  checks/StructMemory.cpp
  checks/Subscripts.cpp
  kernel/Alone.cpp
  kernel/Emitted.cpp
  kernel/Measure.cpp
  kernel/Ports.cpp
  kernel/Stops.cpp
  pipeline/LLVMOptions.cpp
  pipeline/OptBinary.cpp
  pipeline/PassRunner.cpp
  pipeline/Pipeline.cpp
  pipeline/PipelineText.cpp
  prove/Accesses.cpp
  prove/Calls.cpp
  prove/Claims.cpp
  prove/Control.cpp
  prove/Experiment.cpp
  prove/Fields.cpp
  prove/Interface.cpp
  prove/Memory.cpp
  prove/NormalForm.cpp
  prove/Operations.cpp
  prove/ProofCheck.cpp
  prove/Proofs.cpp
  prove/Prover.cpp
  prove/Refinement.cpp
  prove/Replay.cpp
  prove/Sample.cpp
  prove/Solver.cpp
  prove/Term.cpp
  run/Behaviour.cpp
  run/CrashStack.cpp
  run/Executor.cpp
  run/ExitHandlers.cpp
  run/HostCalls.cpp
  run/JitExecutor.cpp
  run/Loading.cpp
  run/Process.cpp
  run/Steps.cpp
)
target_include_directories(RmStructOracle PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(RmStructOracle PUBLIC RmStructDriver RmStructLib ${CMAKE_DL_LIBS})
target_link_libraries(RmStructOracle PRIVATE ${RMSTRUCT_Z3_LIBRARY})
target_include_directories(RmStructOracle SYSTEM PRIVATE ${RMSTRUCT_Z3_HEADERS})

add_executable(rm-struct-check rm-struct-check.cpp)
target_link_libraries(rm-struct-check PRIVATE RmStructOracle RmStructFlags)

# For tests only, and never installed.
add_library(RmStructFaults MODULE test/Inputs/PlantedFaults.cpp)
add_library(RmStructImpostor MODULE test/Inputs/Impostor.cpp)
set_target_properties(RmStructFaults RmStructImpostor PROPERTIES PREFIX "")
target_link_libraries(RmStructImpostor PRIVATE RmStructLib)
target_link_options(RmStructImpostor PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(RmStructFaults PRIVATE ${PROJECT_SOURCE_DIR}/pass)
target_link_libraries(RmStructFaults PRIVATE RmStructSettings LLVM)

rmstruct_add_lit_suite(oracle test
  SUBSTITUTIONS %faults=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/RmStructFaults.so
    %impostor=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/RmStructImpostor.so)
rmstruct_add_unit_test(oracle-unit SOURCES test/OracleTest.cpp test/TermTest.cpp LINK RmStructOracle)
