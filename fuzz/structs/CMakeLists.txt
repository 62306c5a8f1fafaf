add_library(RmStructStructsGenerator STATIC
  ByteStatements.cpp
  Functions.cpp
  LibraryStatements.cpp
  Places.cpp
  Pointers.cpp
  Statements.cpp
  Storage.cpp
  StructsGenerator.cpp
  Types.cpp
  Values.cpp
)
target_include_directories(RmStructStructsGenerator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(RmStructStructsGenerator PRIVATE RmStructSettings)

rmstruct_add_unit_test(structs-generator-unit
  SOURCES test/StructsGeneratorTest.cpp LINK RmStructStructsGenerator RmStructOracle)
