# A user's project, which package.cmake builds against an installed Karyon.
cmake_minimum_required(VERSION 3.22)
project(first_call LANGUAGES CXX)

find_package(karyon REQUIRED)
add_executable(first_call first_call.cpp)
target_link_libraries(first_call PRIVATE karyon::karyon)
