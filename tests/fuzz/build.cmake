# libFuzzer needs clang, whatever builds the rest. This copy only keeps the source linted.
add_library(fuzz_readers_checked OBJECT ${CMAKE_CURRENT_LIST_DIR}/fuzz_readers.c)
target_link_libraries(fuzz_readers_checked PRIVATE gfxtune_core)

if(TEST_CLANG AND NOT GFXTUNE_SANITIZE)
    execute_process(COMMAND ${TEST_CLANG} --print-runtime-dir OUTPUT_VARIABLE runtime
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    get_filename_component(runtime "${runtime}" DIRECTORY)
    file(GLOB libfuzzer "${runtime}/*/libclang_rt.fuzzer*.a")
endif()
if(NOT libfuzzer)
    return()
endif()

set(tuner ${PROJECT_SOURCE_DIR}/tuner)
file(GLOB_RECURSE fuzzed CONFIGURE_DEPENDS ${tuner}/workload/*.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${tuner}/workload/*.h ${tuner}/base/*.h ${tuner}/ops/*.h
     ${tuner}/expr/*.h)
set(includes $<TARGET_PROPERTY:gfxtune_core,INCLUDE_DIRECTORIES>)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
foreach(source IN LISTS fuzzed ITEMS ${tuner}/base/yaml_tree.c ${CMAKE_CURRENT_LIST_DIR}/fuzz_readers.c)
    file(RELATIVE_PATH object ${PROJECT_SOURCE_DIR} ${source})
    string(MAKE_C_IDENTIFIER ${object} object)
    add_custom_command(OUTPUT ${object}.o
        COMMAND ${TEST_CLANG} -std=c11 -g1 -D_GNU_SOURCE -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
                ${sanitizers} "-I$<JOIN:${includes},;-I>" -c ${source} -o ${object}.o
        DEPENDS ${source} ${headers} onnx_schema COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND fuzz_objects ${object}.o)
endforeach()

# The rest comes from the ordinary build.
add_custom_command(OUTPUT fuzz_readers
    COMMAND ${TEST_CLANG} ${sanitizers} -Wl,--wrap=input_open ${fuzz_objects} $<TARGET_FILE:gfxtune_core>
            $<TARGET_FILE:onnx_schema> $<TARGET_PROPERTY:reader_libraries,INTERFACE_LINK_LIBRARIES>
            -lyaml -o fuzz_readers
    DEPENDS ${fuzz_objects} gfxtune_core COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(fuzzers ALL DEPENDS fuzz_readers)
