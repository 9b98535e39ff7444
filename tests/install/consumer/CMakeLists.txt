cmake_minimum_required(VERSION 3.13)
project(consumer C CXX)
set(CMAKE_CXX_STANDARD 17)

# Neither a later release nor another major version may be taken for this one.
foreach(version 0.9 1.999 2)
  find_package(symexe ${version} QUIET)
  if(symexe_FOUND)
    message(FATAL_ERROR "${symexe_VERSION} passed for ${version}")
  endif()
endforeach()
find_package(symexe 1 QUIET COMPONENTS nonsense)
if(symexe_FOUND)
  message(FATAL_ERROR "an unknown component was found")
endif()

find_package(symexe 1.0...<2 REQUIRED)
find_package(symexe 1.0 REQUIRED COMPONENTS static harnesses libfuzzer command)

add_executable(host host.c)
target_link_libraries(host symexe::symexe)
add_executable(static-host host.c)
target_link_libraries(static-host symexe::static)
add_executable(cpp-host host.cpp)
target_link_libraries(cpp-host symexe::symexe)
add_executable(klee-host klee_host.c)
target_link_libraries(klee-host symexe::harnesses)

add_executable(fuzzer subject.c)
target_compile_options(fuzzer PRIVATE -g -fsanitize=fuzzer)
target_link_libraries(fuzzer -fsanitize=fuzzer symexe::libfuzzer)

add_custom_target(version ALL symexe::command --version)
