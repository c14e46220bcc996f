file(GLOB parts CONFIGURE_DEPENDS export/*.inc)
embed_texts(header_parts ${parts})
target_sources(gfxtune_core PRIVATE ${header_parts_source})
