cmake_minimum_required(VERSION 3.16)
project(example C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(zklock REQUIRED IMPORTED_TARGET zklock)

add_executable(c example.c)
target_link_libraries(c PkgConfig::zklock)

add_executable(c++ example.cc)
target_link_libraries(c++ PkgConfig::zklock)
