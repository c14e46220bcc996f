# The Python side lies with the modules, and is installed with them.
file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}
     ${CMAKE_CURRENT_LIST_DIR}/gfxtune_triton/*.py)
foreach(file IN LISTS python_files)
    configure_file(triton/${file} ${PROJECT_BINARY_DIR}/lib/gfxtune/${file} COPYONLY)
endforeach()
