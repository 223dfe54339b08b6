include(${PROJECT_SOURCE_DIR}/cmake/firkin-find-enet.cmake)
if(NOT TARGET firkin::libenet)
    message(FATAL_ERROR "FIRKIN_BUILD_ENET needs ENet. Install it, or set CMAKE_PREFIX_PATH.")
endif()

add_library(firkin_enet STATIC enet.c)
add_library(firkin::enet ALIAS firkin_enet)
target_link_libraries(firkin_enet PUBLIC firkin firkin::libenet)
set_target_properties(firkin_enet PROPERTIES EXPORT_NAME enet POSITION_INDEPENDENT_CODE ON
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
