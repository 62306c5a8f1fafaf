add_library(RmStructStructsGenerator STATIC
  ByteStatements.cpp
  Families.cpp
  Functions.cpp
  LibraryStatements.cpp
  Places.cpp
  Pointers.cpp
  Statements.cpp
  Storage.cpp
  StructsGenerator.cpp
  Types.cpp
  Values.cpp
  families/Addresses.cpp
  families/Attributes.cpp
  families/Blocks.cpp
  families/CLibrary.cpp
  families/Classes.cpp
  families/Draft.cpp
  families/Formats.cpp
  families/Habits.cpp
  families/Handovers.cpp
  families/Heap.cpp
  families/Kernels.cpp
  families/Library.cpp
  families/Objects.cpp
  families/Records.cpp
  families/Statements.cpp
  families/Walks.cpp
)
target_include_directories(RmStructStructsGenerator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(RmStructStructsGenerator PRIVATE RmStructSettings)

rmstruct_add_unit_test(structs-generator-unit
  SOURCES test/StructsGeneratorTest.cpp LINK RmStructStructsGenerator RmStructOracle)
