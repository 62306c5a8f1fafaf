add_library(RmStruct MODULE Plugin.cpp)
set_target_properties(RmStruct PROPERTIES PREFIX "")
target_compile_definitions(RmStruct PRIVATE RMSTRUCT_VERSION="${PROJECT_VERSION}")
target_link_libraries(RmStruct PRIVATE RmStructLib)
# Calls within the plugin are then direct, and never reach a host's own copy of the pass.
target_link_options(RmStruct PRIVATE LINKER:--exclude-libs,ALL)

if(NOT RMSTRUCT_HAS_CLANG)
  return()
endif()

add_subdirectory(driver)

add_library(RmStructFlags STATIC PassFlags.cpp)
target_link_libraries(RmStructFlags PUBLIC RmStructLib RmStructDriver)

add_executable(rm-struct rm-struct.cpp)
target_link_libraries(rm-struct PRIVATE RmStructFlags)
