# The program finds its modules and kernels from its own place, so these folders are fixed, and an
# installation can be moved.
install(TARGETS gfxtune RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/gfxtune DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include DESTINATION .)
# A header that has moved is a link in the checkout, and is installed as a file that includes it.
set(headers ${PROJECT_SOURCE_DIR}/kernels/include)
file(GLOB_RECURSE names RELATIVE ${headers} ${headers}/*.h)
foreach(name IN LISTS names)
    if(IS_SYMLINK ${headers}/${name})
        file(READ_SYMLINK ${headers}/${name} target)
        get_filename_component(folder ${name} DIRECTORY)
        file(WRITE ${PROJECT_BINARY_DIR}/moved/${name} "#include <${folder}/${target}>\n")
        list(APPEND links REGEX "/include/${name}$" EXCLUDE)
    endif()
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/moved/ DESTINATION share/gfxtune/kernels/include)
install(DIRECTORY kernels architectures configs db/queries examples DESTINATION share/gfxtune
        USE_SOURCE_PERMISSIONS PATTERN lint.flags EXCLUDE PATTERN __pycache__ EXCLUDE ${links})
install(DIRECTORY schema DESTINATION share/gfxtune FILES_MATCHING PATTERN *.json)
install(PROGRAMS scripts/nightly scripts/slurm-sweep DESTINATION share/gfxtune/scripts)
install(DIRECTORY docs DESTINATION share/doc/gfxtune)
install(FILES README.md DESTINATION share/doc/gfxtune)
install(FILES LICENSE DESTINATION share/doc/gfxtune RENAME copyright)
install(FILES packaging/completion.sh DESTINATION share/bash-completion/completions RENAME gfxtune)

# Made from the program's own help, so that the two cannot differ.
set(manual ${PROJECT_BINARY_DIR}/gfxtune.1)
install(CODE "
    execute_process(COMMAND \"${PROJECT_SOURCE_DIR}/packaging/make-manual\" \"$<TARGET_FILE:gfxtune>\"
                    OUTPUT_FILE \"${manual}\" RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR \"packaging/make-manual failed\")
    endif()")
install(FILES ${manual} DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The gfxtune authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "offline tuner of GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION "Runs and verifies every kernel instance on every problem of a workload,
stores the timings in SQLite, and exports tables of the fastest.")
set(CPACK_PACKAGE_FILE_NAME gfxtune-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The GPU runtimes are left out: a module whose libraries are missing is passed over.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libc6, libsqlite3-0, libyaml-0-2, libprotobuf-c1, libjansson4, libcsv3, libpcre2-8-0, libdw1, gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS sqlite3)
include(CPack)
