# The benchmarks' helpers are built with the tests, so that they keep up with the code.
foreach(helper judge tuning_edge_cost kernel_source fill_database)
    add_test_program(${helper} ${PROJECT_SOURCE_DIR}/benchmarks/${helper}.c)
endforeach()
add_test_program(retime ${PROJECT_SOURCE_DIR}/benchmarks/retime.c
                 ${PROJECT_SOURCE_DIR}/benchmarks/baselines.c)
