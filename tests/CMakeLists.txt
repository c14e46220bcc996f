# One folder below the build tree, as gfxtune is, so that it finds the kernels in the same way.
find_program(TEST_CLANG NAMES clang-22 clang-21 clang-20 clang-19 clang-18)
add_executable(simulate simulator/simulate.c)
target_link_libraries(simulate PRIVATE gfxtune_core)
target_compile_definitions(simulate PRIVATE
    SIMULATOR_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/simulator" SIMULATOR_CLANG="${TEST_CLANG}")
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
