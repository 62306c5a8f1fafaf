# The installed prefix and its Debian package. The prefix is laid out like the build folder, and
# the tools find their files relative to themselves, so it may be moved.

include(CMakePackageConfigHelpers)

foreach(tool IN ITEMS rm-struct rm-struct-check rm-struct-campaign rm-struct-bench
    rm-struct-dashboard rm-struct-seeds)
  if(TARGET ${tool})
    set_target_properties(${tool} PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
    install(TARGETS ${tool} DESTINATION bin OPTIONAL)
  endif()
endforeach()
if(TARGET rm-struct-fuzzer)
  # Not as a target, which a package would strip of the lines that a sanitizer's report needs.
  install(PROGRAMS $<TARGET_FILE:rm-struct-fuzzer> DESTINATION bin OPTIONAL)
endif()

# The scripts find each other and the fuzzer's seed programs as they do in a checkout.
install(FILES ci/setup.sh DESTINATION share/rm-struct/ci)
install(DIRECTORY corpus DESTINATION share/rm-struct PATTERN CMakeLists.txt EXCLUDE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(script IN ITEMS nightly fuzz)
  install(PROGRAMS ci/${script} DESTINATION share/rm-struct/ci)
  set(link ${PROJECT_BINARY_DIR}/links/rm-struct-${script})
  file(CREATE_LINK ../share/rm-struct/ci/${script} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION bin)
endforeach()

install(TARGETS RmStruct RmStructLib DESTINATION lib)
install(DIRECTORY pass/include/ DESTINATION include)
install(DIRECTORY corpus/kernels DESTINATION share/rm-struct)
install(FILES README.md DESTINATION share/doc/rm-struct OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/rm-struct)

set(package ${PROJECT_BINARY_DIR}/package)
configure_file(ci/cmake/RmStructConfig.cmake.in ${package}/RmStructConfig.cmake @ONLY)
write_basic_package_version_file(${package}/RmStructConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${package}/ DESTINATION lib/cmake/RmStruct)

set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rm-struct project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "LLVM pass that removes every struct from a module")
set(CPACK_PACKAGE_DESCRIPTION
  "Splits structs into scalars and arrays of scalars, for high-level synthesis.
Comes with tools that test the result against the original program.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees neither the programs that the tools run nor a library behind a run path.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${llvm} libclang-cpp${llvm} clang-${llvm}
  llvm-${llvm} llvm-${llvm}-runtime libclang-rt-${llvm}-dev csmith libcsmith-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "llvm-${llvm}-dev, cvise, git, slurm-client")
include(CPack)

rmstruct_add_lit_suite(install ci/lit/install
  SUBSTITUTIONS %cmake=${CMAKE_COMMAND} %cpack=${CMAKE_CPACK_COMMAND} %lit=${RMSTRUCT_LIT})
