# Each folder holds one area's tests:
#   test_*.c     a cmocka program
#   test_*.sh    a test for each function named test_*
#   heavy_*.sh   the same, but left out of sanitizer builds, which would add only time
#   build.cmake  the programs and libraries that those need
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
    message(STATUS "No cmocka: building without the tests")
    return()
endif()
find_program(TEST_CLANG NAMES clang-22 clang-21 clang-20 clang-19 clang-18)

# One folder below the build tree, as gfxtune is, so that they find the kernels in the same way.
function(add_test_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE gfxtune_core)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

function(add_wrapped_test name)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/run-test ${PROJECT_BINARY_DIR} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                         ENVIRONMENT SANITIZED=$<BOOL:${GFXTUNE_SANITIZE}>)
endfunction()

file(GLOB programs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.c)
foreach(path IN LISTS programs)
    string(REGEX REPLACE "/test_(.*)\\.c$" ".\\1" name ${path})
    string(REPLACE "." "_" program test_${name})
    add_test_program(${program} ${path})
    target_link_libraries(${program} PRIVATE ${CMOCKA_LIBRARY})
    add_wrapped_test(${name} $<TARGET_FILE:${program}>)
endforeach()

file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.sh */heavy_*.sh)
if(GFXTUNE_SANITIZE)
    list(FILTER scripts EXCLUDE REGEX "/heavy_")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(path IN LISTS scripts)
    string(REGEX REPLACE "/[a-z]+_(.*)\\.sh$" ".\\1" group ${path})
    file(STRINGS ${path} openings REGEX "^test_[A-Za-z0-9_]+ *\\(\\)[^;]*$")
    foreach(opening IN LISTS openings)
        string(REGEX REPLACE "^test_([A-Za-z0-9_]+).*" "\\1" name ${opening})
        add_wrapped_test(${group}.${name} ${CMAKE_CURRENT_SOURCE_DIR}/${path} test_${name})
    endforeach()
endforeach()

file(GLOB extras CONFIGURE_DEPENDS */build.cmake)
foreach(extra IN LISTS extras)
    include(${extra})
endforeach()
