add_test_program(several_devices ${CMAKE_CURRENT_LIST_DIR}/several_devices.c)
add_test_program(card_state ${CMAKE_CURRENT_LIST_DIR}/card_state.c)
add_test_program(build_ceilings ${CMAKE_CURRENT_LIST_DIR}/build_ceilings.c)

add_library(nvml_double MODULE ${CMAKE_CURRENT_LIST_DIR}/nvml_double.c)
set_target_properties(nvml_double PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/nvml)
