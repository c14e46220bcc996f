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
