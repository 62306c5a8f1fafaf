add_subdirectory(structs)
