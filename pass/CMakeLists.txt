add_library(RmStructLib STATIC
  Flatten.cpp
  Pipeline.cpp
  RmStruct.cpp
  analysis/Addresses.cpp
  analysis/Cloning.cpp
  analysis/Collect.cpp
  analysis/Extents.cpp
  analysis/Forms.cpp
  analysis/Frames.cpp
  analysis/GraphBuilder.cpp
  analysis/Hints.cpp
  analysis/IndexRanges.cpp
  analysis/IntegerAddresses.cpp
  analysis/Library.cpp
  analysis/Origins.cpp
  analysis/Padding.cpp
  analysis/Places.cpp
  analysis/Plan.cpp
  analysis/PointsTo.cpp
  analysis/Position.cpp
  analysis/Region.cpp
  analysis/Signatures.cpp
  analysis/Slice.cpp
  analysis/SlotUse.cpp
  analysis/StackPools.cpp
  analysis/Survey.cpp
  analysis/Usage.cpp
  analysis/Variables.cpp
  analysis/View.cpp
  analysis/WaysOut.cpp
  layout/Cutter.cpp
  layout/CutterEmission.cpp
  layout/Initialiser.cpp
  layout/Offset.cpp
  layout/Shape.cpp
  layout/Spot.cpp
  layout/TypeShapes.cpp
  prepare/Aggregates.cpp
  prepare/Copies.cpp
  prepare/LargeValues.cpp
  prepare/Normalise.cpp
  prepare/TopFunction.cpp
  report/Print.cpp
  report/Reason.cpp
  report/Report.cpp
  rewrite/Accesses.cpp
  rewrite/Bits.cpp
  rewrite/Cleanup.cpp
  rewrite/Functions.cpp
  rewrite/Heap.cpp
  rewrite/Joins.cpp
  rewrite/KeptResults.cpp
  rewrite/Lanes.cpp
  rewrite/Pack.cpp
  rewrite/Pieces.cpp
  rewrite/Pointers.cpp
  rewrite/Rewriter.cpp
  rewrite/Wrapper.cpp
  support/SourceNames.cpp
  verify/StructCensus.cpp
)
target_include_directories(RmStructLib PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} include)
target_link_libraries(RmStructLib PUBLIC RmStructSettings LLVM)

add_library(RmStruct MODULE Plugin.cpp)
set_target_properties(RmStruct PROPERTIES PREFIX "")
target_compile_definitions(RmStruct PRIVATE RMSTRUCT_VERSION="${PROJECT_VERSION}")
target_link_libraries(RmStruct PRIVATE RmStructLib)
# Calls within the plugin are then direct, and never reach a host's own copy of the pass.
target_link_options(RmStruct PRIVATE LINKER:--exclude-libs,ALL)

add_subdirectory(driver)

add_executable(rm-struct tool/Main.cpp)
target_link_libraries(rm-struct PRIVATE RmStructLib RmStructDriver)
add_subdirectory(test)
