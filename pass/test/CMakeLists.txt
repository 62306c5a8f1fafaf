rmstruct_add_lit_suite(pass . SUBSTITUTIONS %docs=${PROJECT_SOURCE_DIR}/docs)
rmstruct_add_unit_test(layout-unit SOURCES LayoutTest.cpp LINK RmStructLib)
