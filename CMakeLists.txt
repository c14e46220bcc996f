cmake_minimum_required(VERSION 3.18)
project(gfxtune VERSION 0.1.0 LANGUAGES C)

option(GFXTUNE_WERROR "Treat warnings as errors" OFF)
option(GFXTUNE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GFXTUNE_STATIC "Link SQLite and libyaml statically, to run on machines that lack them" OFF)
option(GFXTUNE_TESTS "Build the tests, if their libraries are installed" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE GFXTUNE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers $<$<BOOL:${GFXTUNE_WERROR}>:-Werror>)
if(GFXTUNE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

# The build tree has the shape of an installation: bin/, lib/gfxtune/ and share/gfxtune/.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gfxtune)
foreach(folder kernels architectures)
    file(RELATIVE_PATH target ${PROJECT_BINARY_DIR}/share/gfxtune ${PROJECT_SOURCE_DIR}/${folder})
    file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/share/gfxtune/${folder} SYMBOLIC)
endforeach()

add_subdirectory(tuner)
include(cmake/install.cmake OPTIONAL)
if(GFXTUNE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
