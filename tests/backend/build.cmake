# Doubles of ROCm's libraries, in doubles/ of the build tree, under the sonames that the hip module
# was linked against.
if(NOT TARGET hip_module)
    return()
endif()

function(add_double name soname)
    add_library(${name}_double SHARED ${ARGN})
    string(REGEX MATCH "^lib(.*)\\.so\\.([0-9]+)" matched ${soname})
    set_target_properties(${name}_double PROPERTIES
        OUTPUT_NAME ${CMAKE_MATCH_1} SUFFIX .so.${CMAKE_MATCH_2} C_VISIBILITY_PRESET default
        SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/doubles)
    target_include_directories(${name}_double PRIVATE backend/doubles
                               $<TARGET_PROPERTY:gfxtune_core,INTERFACE_INCLUDE_DIRECTORIES>)
    if(NOT name STREQUAL hip)
        target_link_libraries(${name}_double PRIVATE hip_double m)
    endif()
endfunction()

function(add_double_of library name)
    get_filename_component(file ${library} REALPATH)
    get_filename_component(file ${file} NAME)
    add_double(${name} ${file} ${ARGN})
    target_link_libraries(${name}_double PRIVATE on_rocm ${CMAKE_DL_LIBS})
endfunction()

add_double_of(${HIP_LIBRARY} hip backend/doubles/hip_devices.c backend/doubles/hip_work.c)
target_link_options(hip_double PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/doubles/versions.map)
add_double_of(${HIPRAND_LIBRARY} hiprand backend/doubles/hiprand.c)
