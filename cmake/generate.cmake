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

# Makes `const TYPE *const KINDs[]`, which holds NAME_KIND for each NAME.c in the folder and then
# NULL, and sets the variable KINDs_source to the C file that defines it.
function(list_by_file kind type header folder)
    file(GLOB paths CONFIGURE_DEPENDS ${folder}/*.c)
    set(declarations "#include \"${header}\"\n")
    foreach(path IN LISTS paths)
        get_filename_component(name ${path} NAME_WE)
        string(APPEND declarations "extern const ${type} ${name}_${kind};\n")
        string(APPEND items "&${name}_${kind}, ")
    endforeach()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${kind}s.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "${declarations}const ${type} *const ${kind}s[] = {${items}0};\n")
    set(${kind}s_source ${source} PARENT_SCOPE)
endfunction()
