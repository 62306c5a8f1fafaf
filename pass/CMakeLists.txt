add_library(RmStructLib STATIC
  Pipeline.cpp
  RmStruct.cpp
  verify/StructCensus.cpp
)
target_include_directories(RmStructLib PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} include)
target_link_libraries(RmStructLib PUBLIC RmStructSettings LLVM)

add_library(RmStruct MODULE Plugin.cpp)
set_target_properties(RmStruct PROPERTIES PREFIX "")
target_compile_definitions(RmStruct PRIVATE RMSTRUCT_VERSION="${PROJECT_VERSION}")
target_link_libraries(RmStruct PRIVATE RmStructLib)

add_subdirectory(driver)
