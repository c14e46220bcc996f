add_test_program(invent export/invent.c)

# The examples and other users of exported code are linted against this; see their lint.flags.
if(NOT GFXTUNE_SANITIZE)
    set(sample ${PROJECT_BINARY_DIR}/sample-bundle)
    add_custom_command(OUTPUT ${sample}/gfxtune_table.h DEPENDS gfxtune invent VERBATIM
        COMMAND ${CMAKE_CURRENT_LIST_DIR}/make-sample ${PROJECT_BINARY_DIR} ${sample})
    add_custom_target(sample_bundle ALL DEPENDS ${sample}/gfxtune_table.h)
endif()

add_test_program(simulate_helpers export/simulate_helpers.c simulator/compilers.c $<TARGET_OBJECTS:simulated_machine>)
target_link_options(simulate_helpers PRIVATE -fsanitize=address -rdynamic)
target_compile_definitions(simulate_helpers PRIVATE $<TARGET_PROPERTY:simulate,COMPILE_DEFINITIONS>)
set_source_files_properties(export/simulate_helpers.c PROPERTIES COMPILE_OPTIONS -fsanitize=address)
