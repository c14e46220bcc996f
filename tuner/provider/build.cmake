# A provider sees only the public header. Most load their library at run time, so they are built
# whether or not it is installed. cuDNN's needs the library's header.
configure_file(provider/include/gfxtune_provider.h ${PROJECT_BINARY_DIR}/include/gfxtune_provider.h COPYONLY)

function(add_provider name backend)
    list(TRANSFORM ARGN PREPEND provider/vendors/)
    add_library(${name}_provider MODULE ${ARGN} provider/vendors/binding.c)
    target_include_directories(${name}_provider PRIVATE provider/include)
    target_link_libraries(${name}_provider PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(${name}_provider PROPERTIES PREFIX "" OUTPUT_NAME ${name}.${backend}
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gfxtune)
    add_dependencies(gfxtune ${name}_provider)
endfunction()

add_provider(rocblas hip rocblas.c blas_product.c)
add_provider(hipblaslt hip hipblaslt.c blaslt.c blaslt_epilogue.c blaslt_scales.c blas_product.c)
add_provider(miopen hip miopen.c miopen_cache.c conv_call.c)
add_provider(cublaslt cuda cublaslt.c blaslt.c blaslt_epilogue.c blaslt_scales.c blas_product.c)
add_provider(openblas cpu openblas.c blas_product.c)

find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDA_INCLUDE_DIR})
if(CUDA_INCLUDE_DIR AND CUDNN_INCLUDE_DIR)
    add_provider(cudnn cuda cudnn.c cudnn_api.c cudnn_conv.c conv_call.c)
    target_include_directories(cudnn_provider SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
else()
    message(STATUS "No cuDNN 9 headers: building without the cudnn provider")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/vendors/ck/build.cmake)
