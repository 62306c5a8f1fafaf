# Every program here is a test. A program is a folder under kernels/, or any other .c, .cpp or .ll
# file; it exits with 0. The templates in ci/lit/corpus say what is checked.

set(templates ${PROJECT_SOURCE_DIR}/ci/lit/corpus)
set(tests ${CMAKE_CURRENT_BINARY_DIR}/tests)

# Writes the tests of the program NAME, whose files are ARGN.
function(add_corpus_program name)
  list(JOIN ARGN "\" \"" inputs)
  set(inputs "\"${inputs}\"")
  if(name MATCHES "\\.ll$")
    set(levels -O0)
    set(checks valid)
    file(STRINGS ${ARGN} main REGEX "^define .*@main\\(")
    # IR that one version of LLVM lacks says so, as a lit test does.
    file(STRINGS ${ARGN} requirement REGEX "^; REQUIRES: ")
    string(REPLACE "\\; " "" requirement "${requirement}")
    if(main)
      set(checks behaviour)
    endif()
  elseif(name MATCHES "^designs/")
    set(checks design)
  else()
    set(levels "-O0 -O1 -O2 -O3")
    set(checks behaviour targets big-endian 32-bit)
  endif()
  if(name MATCHES "^(split|kernels|hls|affine)/")
    list(APPEND checks strict)
  endif()
  if(name MATCHES "^affine/")
    list(APPEND checks affine)
  endif()
  foreach(check IN LISTS checks)
    configure_file(${templates}/${check}.test.in ${tests}/${check}/${name}.test @ONLY)
  endforeach()
endfunction()

# The tests of a program that was deleted must go too.
file(REMOVE_RECURSE ${tests})

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp *.ll)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^(kernels/[^/]+)/.*" "\\1" program ${file})
  list(APPEND programs ${program})
  list(APPEND files_of_${program} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
list(REMOVE_DUPLICATES programs)
foreach(program IN LISTS programs)
  add_corpus_program(${program} ${files_of_${program}})
endforeach()

rmstruct_add_lit_suite(corpus ${tests})
