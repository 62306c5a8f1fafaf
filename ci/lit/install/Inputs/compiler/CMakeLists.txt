cmake_minimum_required(VERSION 3.25)
project(compiler LANGUAGES CXX)

find_package(RmStruct 0.1 REQUIRED)
add_executable(compiler main.cpp)
target_link_libraries(compiler PRIVATE RmStruct::RmStruct)
