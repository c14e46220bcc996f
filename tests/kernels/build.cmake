add_test_program(compile_sample kernels/compile_sample.c kernels/sample.c)
