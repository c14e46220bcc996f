add_test_program(invent export/invent.c)

# The examples and other users of exported code are linted against this; see their lint.flags.
if(NOT GFXTUNE_SANITIZE)
    set(sample ${PROJECT_BINARY_DIR}/sample-bundle)
    add_custom_command(OUTPUT ${sample}/gfxtune_table.h DEPENDS gfxtune invent VERBATIM
        COMMAND ${CMAKE_CURRENT_LIST_DIR}/make-sample ${PROJECT_BINARY_DIR} ${sample})
    add_custom_target(sample_bundle ALL DEPENDS ${sample}/gfxtune_table.h)
endif()
