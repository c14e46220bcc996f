# Each file that exports paste into what they write becomes embedded_NAME_EXTENSION.
file(GLOB parts CONFIGURE_DEPENDS export/runtime/* export/report/* ops/predicates.h family/calling.h
     ${PROJECT_SOURCE_DIR}/kernels/include/gfxtune/packing.h
     ${PROJECT_SOURCE_DIR}/kernels/helpers/helper_arguments.h)
list(FILTER parts EXCLUDE REGEX "/report\\.[ch]$")
foreach(part IN LISTS parts)
    get_filename_component(name ${part} NAME)
    string(MAKE_C_IDENTIFIER embedded_${name} name)
    embed_texts(${name} ${part})
    target_sources(gfxtune_core PRIVATE ${${name}_source})
endforeach()

# The PyTorch package's files: first a list of their names, then the text of each.
file(GLOB names RELATIVE ${CMAKE_CURRENT_LIST_DIR}/torch CONFIGURE_DEPENDS
     export/torch/*.toml export/torch/*.py export/torch/source/* export/torch/package/*.py)
file(CONFIGURE OUTPUT torch_names CONTENT "${names}")
list(TRANSFORM names PREPEND ${CMAKE_CURRENT_LIST_DIR}/torch/)
embed_texts(embedded_torch_package ${CMAKE_CURRENT_BINARY_DIR}/torch_names ${names})
target_sources(gfxtune_core PRIVATE ${embedded_torch_package_source})
