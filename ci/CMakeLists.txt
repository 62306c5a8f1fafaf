# Helpers for lit tests land in build/unit, which is on their PATH.
add_executable(struct-free lit/StructFree.cpp)
target_link_libraries(struct-free PRIVATE RmStructDriver RmStructLib)
set_target_properties(struct-free PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unit)
