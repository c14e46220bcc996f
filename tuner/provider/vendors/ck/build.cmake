# Composable Kernel is a C++ library of templates, and its instances come in static libraries. So
# unlike the other providers, this one is built only where the package is, and with a HIP compiler.
option(GFXTUNE_CK "Build the Composable Kernel provider where its package is found" ON)
set(ck_hints HINTS ENV ROCM_PATH /opt/rocm)
find_path(CK_INCLUDE_DIR ck/version.h ${ck_hints} PATH_SUFFIXES include)
find_program(CK_COMPILER NAMES amdclang++ clang++-22 clang++-21 clang++-20 ${ck_hints} PATH_SUFFIXES bin)
if(GFXTUNE_CK AND CK_INCLUDE_DIR)
    file(STRINGS ${CK_INCLUDE_DIR}/ck/version.h ck_release REGEX "define CK_VERSION 1\\.2\\.")
endif()
if(NOT (ck_release AND CK_COMPILER AND TARGET hip_module))
    message(STATUS "No Composable Kernel 1.2 with a HIP compiler: building without the ck provider")
    return()
endif()

# The compiler must come to /usr/include in its own order.
set(ck_includes ${HIP_INCLUDE_DIR} ${CK_INCLUDE_DIR})
list(REMOVE_ITEM ck_includes /usr/include)
list(TRANSFORM ck_includes PREPEND -isystem)
file(GLOB ck_headers provider/include/*.h provider/vendors/*.h provider/vendors/ck/*.hpp)

# Only the host's side is compiled, since the kernels are in the libraries.
function(compile_for_ck name)
    add_custom_command(OUTPUT ck_${name}.o
        COMMAND ${CK_COMPILER} -x hip --offload-host-only -std=c++20 -fPIC -fvisibility=hidden
                -nogpulib -nogpuinc -include __clang_hip_runtime_wrapper.h -D__HIP_PLATFORM_AMD__
                ${ck_includes}
                -I ${CMAKE_CURRENT_SOURCE_DIR}/provider/include
                -c ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.hip -o ck_${name}.o
        DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.hip ${ck_headers})
endfunction()

add_provider(ck hip blas_product.c conv_call.c)
compile_for_ck(module)
target_sources(ck_provider PRIVATE ck_module.o)
foreach(pair gemm:gemm conv:conv pool:other contraction:contraction)
    string(REPLACE ":" ";" pair ${pair})
    list(GET pair 0 op)
    list(GET pair 1 component)
    compile_for_ck(${op})
    find_library(CK_LIBRARY_${component} device_${component}_operations ${ck_hints} PATH_SUFFIXES lib)
    if(CK_LIBRARY_${component})
        target_sources(ck_provider PRIVATE ck_${op}.o)
        target_link_libraries(ck_provider PRIVATE ${CK_LIBRARY_${component}})
    else()
        list(APPEND ck_unlinked ck_${op}.o)
    endif()
endforeach()
target_link_libraries(ck_provider PRIVATE ${HIP_LIBRARY} stdc++ m)
target_link_options(ck_provider PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(ck_provider PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# For the tests: the operations of which this package has only the headers.
add_custom_target(ck_unlinked DEPENDS ${ck_unlinked})
