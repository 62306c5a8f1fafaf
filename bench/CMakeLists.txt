add_library(RmStructHistory STATIC history/History.cpp history/Regression.cpp)
target_link_libraries(RmStructHistory PUBLIC RmStructDriver)
target_include_directories(RmStructHistory PUBLIC ${PROJECT_SOURCE_DIR})
rmstruct_add_unit_test(history-unit SOURCES test/RegressionTest.cpp LINK RmStructHistory)
set_source_files_properties(test/RegressionTest.cpp PROPERTIES
  COMPILE_DEFINITIONS RECORDED_HISTORY="${CMAKE_CURRENT_SOURCE_DIR}/test/Inputs/recorded")

find_package(benchmark CONFIG QUIET)
if(benchmark_FOUND)
  add_executable(rm-struct-bench
    rm-struct-bench.cpp
    suite/NativeKernel.cpp
    suite/PassCost.cpp
    suite/Suite.cpp
    suite/Sweeps.cpp
    suite/Workloads.cpp
  )
  target_link_libraries(rm-struct-bench PRIVATE RmStructHistory RmStructCampaign benchmark::benchmark)
  # The kernels are found where an installed prefix has them.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/rm-struct)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus/kernels
    ${PROJECT_BINARY_DIR}/share/rm-struct/kernels SYMBOLIC)
else()
  message(STATUS "Leaving out rm-struct-bench: install libbenchmark-dev")
endif()

find_file(RMSTRUCT_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3")
if(RMSTRUCT_CHART_JS)
  # The page is compiled into the tool as one string.
  set(files page.html page.css elements.js charts.js status.js trends.js page.js)
  list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/dashboard/page/)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(READ ${file} ${name})
  endforeach()
  file(READ ${RMSTRUCT_CHART_JS} library)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files} ${RMSTRUCT_CHART_JS})
  file(CONFIGURE OUTPUT Page.inc CONTENT "R\"page(${page.html})page\"\n" @ONLY)

  add_executable(rm-struct-dashboard
    rm-struct-dashboard.cpp
    dashboard/Calendar.cpp
    dashboard/FindingCard.cpp
    dashboard/FindingStates.cpp
    dashboard/Judgement.cpp
    dashboard/Observations.cpp
    dashboard/PageData.cpp
    dashboard/Steps.cpp
  )
  target_include_directories(rm-struct-dashboard PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(rm-struct-dashboard PRIVATE RmStructHistory RmStructCampaign)
else()
  message(STATUS "Leaving out rm-struct-dashboard: install libjs-chart.js")
endif()

rmstruct_add_lit_suite(bench test
  SUBSTITUTIONS %faults=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/RmStructFaults.so
  %nightly=${PROJECT_SOURCE_DIR}/ci/nightly)
