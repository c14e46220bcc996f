find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_path(PROTOBUF_C_INCLUDE_DIR protobuf-c/protobuf-c.h REQUIRED)
find_path(ONNX_SCHEMA_DIR onnx/onnx.proto REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)

# What the readers need; the fuzzers link it too.
add_library(reader_libraries INTERFACE)
foreach(library jansson csv pcre2-8 protobuf-c)
    if(GFXTUNE_STATIC)
        set(library lib${library}.a)
    endif()
    find_library(READER_LIBRARY_${library} ${library} REQUIRED)
    target_link_libraries(reader_libraries INTERFACE ${READER_LIBRARY_${library}})
endforeach()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/onnx/onnx.pb-c.c ${generated}/onnx/onnx.pb-c.h
    COMMAND ${PROTOC_C} -I${ONNX_SCHEMA_DIR} --c_out=${generated} onnx/onnx.proto
    DEPENDS ${ONNX_SCHEMA_DIR}/onnx/onnx.proto)
add_library(onnx_schema STATIC ${generated}/onnx/onnx.pb-c.c)
target_compile_options(onnx_schema PRIVATE -w)
target_include_directories(onnx_schema SYSTEM
    PUBLIC ${generated} ${JANSSON_INCLUDE_DIR} ${CSV_INCLUDE_DIR} ${PCRE2_INCLUDE_DIR} ${PROTOBUF_C_INCLUDE_DIR})
target_link_libraries(onnx_schema PUBLIC reader_libraries)

target_link_libraries(gfxtune_core PUBLIC onnx_schema)
