include(${PROJECT_SOURCE_DIR}/cmake/generate.cmake)

find_package(Threads REQUIRED)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_path(SQLITE_INCLUDE_DIR sqlite3.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(DW_INCLUDE_DIR elfutils/libdw.h REQUIRED)
foreach(library yaml sqlite3 dw elf z)
    if(GFXTUNE_STATIC)
        set(library lib${library}.a)
    endif()
    find_library(CORE_LIBRARY_${library} ${library} REQUIRED)
    list(APPEND dependencies ${CORE_LIBRARY_${library}})
endforeach()

file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/*.sql)
embed_texts(schema_migrations ${migrations})
list_by_file(command Command cli/command.h cli/commands)
list_by_file(operation OpTable ops/op.h ops/operations)
list_by_file(exporter Exporter export/export.h export/formats)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/db/*.c)
# The program, and the modules that it loads.
list(FILTER sources EXCLUDE REGEX "/tuner/(cli/main\\.c|compiler/rtc\\.c|backend/gpu/|provider/vendors/)")
add_library(gfxtune_core STATIC ${sources} ${schema_migrations_source} ${commands_source}
            ${exporters_source} ${operations_source})
target_include_directories(gfxtune_core
    PUBLIC . ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/kernels/include)
target_include_directories(gfxtune_core SYSTEM PUBLIC ${YAML_INCLUDE_DIR} ${SQLITE_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
                           ${DW_INCLUDE_DIR})
target_link_libraries(gfxtune_core PUBLIC ${dependencies} Threads::Threads m ${CMAKE_DL_LIBS})

add_executable(gfxtune cli/main.c)
target_link_libraries(gfxtune PRIVATE gfxtune_core)
set_target_properties(gfxtune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Modules, generated code and libraries that belong to one folder.
file(GLOB extras CONFIGURE_DEPENDS */build.cmake)
foreach(extra IN LISTS extras)
    include(${extra})
endforeach()
