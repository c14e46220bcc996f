add_test_program(simulate simulator/simulate.c)
target_compile_definitions(simulate PRIVATE
    SIMULATOR_FOLDER="${CMAKE_CURRENT_LIST_DIR}" SIMULATOR_CLANG="${TEST_CLANG}")
