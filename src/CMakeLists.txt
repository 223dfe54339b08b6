# The library. BUILD_SHARED_LIBS makes it a shared one.
add_library(firkin)
add_library(firkin::firkin ALIAS firkin)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE adapter_sources adapters/*.c)
list(REMOVE_ITEM sources ${adapter_sources})
target_sources(firkin PRIVATE ${sources})

target_include_directories(firkin PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# No public compile features: CMake fails on one whose language only a subdirectory has enabled.
# Stamped verbs are inline, so a program needs the very version that it was built with.
set_target_properties(firkin PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
                                        VERSION ${PROJECT_VERSION} DEFINE_SYMBOL FK_EXPORTS)
if(BUILD_SHARED_LIBS AND WIN32)
    target_compile_definitions(firkin PUBLIC FK_SHARED)
endif()
if(PROJECT_IS_TOP_LEVEL)
    set_target_properties(firkin PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
