add_library(RmStructStructsGenerator STATIC
  Addresses.cpp
  Attributes.cpp
  Bytes.cpp
  CLibrary.cpp
  Classes.cpp
  Designs.cpp
  Edges.cpp
  Exceptions.cpp
  Formats.cpp
  Functions.cpp
  Habits.cpp
  Heap.cpp
  Loops.cpp
  Objects.cpp
  Parameters.cpp
  Places.cpp
  Pointers.cpp
  Policy.cpp
  Pragmas.cpp
  Program.cpp
  Records.cpp
  Statements.cpp
  Streams.cpp
  Threads.cpp
  Types.cpp
  Units.cpp
  Values.cpp
  VirtualCalls.cpp
)
target_include_directories(RmStructStructsGenerator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(RmStructStructsGenerator PRIVATE RmStructSettings)

rmstruct_add_unit_test(structs-generator-unit
  SOURCES test/StructsGeneratorTest.cpp LINK RmStructStructsGenerator RmStructOracle)
