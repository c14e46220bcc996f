# The simulated machine is optimised and uninstrumented in every build: its fibers would confuse
# the sanitizers, whose job here is to watch the kernels.
add_library(simulated_machine OBJECT simulator/workgroup.c simulator/background.c simulator/instructions.c
            simulator/hopper_barriers.c simulator/hopper_copies.c simulator/hopper_products.c)
target_include_directories(simulated_machine PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include ${PROJECT_SOURCE_DIR}/tuner)
target_compile_options(simulated_machine PRIVATE -O2 -Wno-psabi -fno-strict-aliasing -fno-sanitize=all)

add_test_program(lane_table simulator/lane_table.c $<TARGET_OBJECTS:simulated_machine>)

add_test_program(simulate simulator/simulate.c simulator/compilers.c kernels/sample.c
                 $<TARGET_OBJECTS:simulated_machine>)
set_source_files_properties(simulator/simulate.c PROPERTIES COMPILE_OPTIONS -fsanitize=address)
target_link_options(simulate PRIVATE -fsanitize=address -rdynamic)
target_compile_definitions(simulate PRIVATE
    SIMULATOR_FOLDER="${CMAKE_CURRENT_LIST_DIR}" SIMULATOR_CLANG="${TEST_CLANG}")
