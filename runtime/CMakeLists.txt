# The target southpaw::southpaw, for add_subdirectory and FetchContent.
# It is a static library, or with BUILD_SHARED_LIBS a shared one.
cmake_minimum_required(VERSION 3.18)
project(southpaw LANGUAGES C)

add_library(southpaw southpaw.c southpaw.h)
add_library(southpaw::southpaw ALIAS southpaw)
target_include_directories(southpaw PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_features(southpaw PRIVATE c_std_99)
set_target_properties(southpaw PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(BUILD_SHARED_LIBS)
    target_compile_definitions(southpaw PUBLIC SOUTHPAW_SHARED)
    # Without this, GCC does not inline the accessors into the library's own functions.
    target_compile_options(southpaw PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endif()

if(UNIX)
    target_link_libraries(southpaw PUBLIC m)
endif()
