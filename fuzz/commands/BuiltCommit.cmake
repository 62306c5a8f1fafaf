# Writes the commit of CHECKOUT into OUTPUT as a string literal, which is empty outside git. Runs in
# every build, and touches the file only when the commit has changed.

if(EXISTS "${CHECKOUT}/.git")
  execute_process(COMMAND git -C "${CHECKOUT}" describe --always --dirty --abbrev=40 --exclude=*
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "\"${commit}\"\n")
