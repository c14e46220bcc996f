add_test_program(triton_launches triton/triton_launches.c)
target_link_options(triton_launches PRIVATE LINKER:--wrap=python_ask)
