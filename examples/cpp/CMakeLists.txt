cmake_minimum_required(VERSION 3.21)
project(three_jobs LANGUAGES CXX)

find_package(dimscope REQUIRED)
add_executable(three_jobs three_jobs.cpp)
target_link_libraries(three_jobs PRIVATE dimscope::dimscope)
