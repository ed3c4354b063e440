cmake_minimum_required(VERSION 3.18)
project(consumer CXX)

find_package(cellmat 0.1 REQUIRED COMPONENTS opencv)
foreach(name cellular opencv)
  add_executable(${name}_user ${name}_user.cpp)
  target_link_libraries(${name}_user cellmat::${name})
endforeach()
