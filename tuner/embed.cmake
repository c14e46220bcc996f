# Makes `const char *const NAME[]`, which holds the text of each file and then NULL, and sets the
# variable NAME_source to the C file that defines it.
function(embed_texts name)
    set(code "const char *const ${name}[] = {\n")
    foreach(path IN LISTS ARGN)
        file(READ ${path} hex HEX)
        string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters ${hex})
        string(APPEND code "    (const char[]){${characters}0},\n")
    endforeach()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "${code}    0,\n};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(${name}_source ${source} PARENT_SCOPE)
endfunction()
