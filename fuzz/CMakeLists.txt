add_subdirectory(structs)

add_library(RmStructCampaign STATIC
  campaign/Campaign.cpp
  campaign/Findings.cpp
  campaign/Record.cpp
  campaign/Status.cpp
  campaign/Supervisor.cpp
  campaign/Worker.cpp
  generate/Programs.cpp
  triage/Cause.cpp
  triage/Checker.cpp
  triage/Failure.cpp
  triage/FaultTest.cpp
  triage/Guard.cpp
  triage/GuardRuntime.cpp
  triage/Reducer.cpp
  triage/Report.cpp
  triage/Triage.cpp
)
target_link_libraries(RmStructCampaign PUBLIC RmStructOracle RmStructStructsGenerator)

add_executable(rm-struct-campaign commands/rm-struct-campaign.cpp commands/Reduce.cpp commands/Run.cpp)
target_link_libraries(rm-struct-campaign PRIVATE RmStructCampaign)
