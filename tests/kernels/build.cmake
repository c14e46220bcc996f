add_test_program(compile_sample kernels/compile_sample.c kernels/sample.c)
add_test_program(list_sample kernels/list_sample.c kernels/sample.c)
