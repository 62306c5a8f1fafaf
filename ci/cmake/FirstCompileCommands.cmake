# Script: copies BUILD/compile_commands.json to BUILD/lint, with only the first command for each
# file. clang-tidy would check a file once for each of its commands.

file(READ ${BUILD}/compile_commands.json commands)
string(JSON count LENGTH "${commands}")
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
  string(JSON entry GET "${commands}" ${index})
  string(JSON source GET "${entry}" file)
  if(NOT DEFINED "seen ${source}")
    set("seen ${source}" TRUE)
    string(APPEND kept "${separator}${entry}")
    set(separator ",\n")
  endif()
endforeach()
file(WRITE ${BUILD}/lint/compile_commands.json "[${kept}]\n")
