add_test_program(make_onnx ${CMAKE_CURRENT_LIST_DIR}/make_onnx.c)
add_test_program(print_schema ${CMAKE_CURRENT_LIST_DIR}/print_schema.c)
