# cmake -S examples/c -B example -Dgfxtune_bundle_DIR=$PWD/bundle && cmake --build example
cmake_minimum_required(VERSION 3.18)
project(gemm_example LANGUAGES C)

find_package(gfxtune_bundle REQUIRED)
add_executable(gemm gemm.c)
target_link_libraries(gemm PRIVATE gfxtune_bundle m)
