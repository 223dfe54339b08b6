find_path(FIRKIN_ENET_DIR enet/enet.h REQUIRED)
find_library(FIRKIN_ENET enet REQUIRED)

add_library(firkin_enet STATIC enet.c)
add_library(firkin::enet ALIAS firkin_enet)
target_include_directories(firkin_enet SYSTEM PUBLIC ${FIRKIN_ENET_DIR})
target_link_libraries(firkin_enet PUBLIC firkin ${FIRKIN_ENET}
                                         "$<$<PLATFORM_ID:Windows>:ws2_32;winmm>")
set_target_properties(firkin_enet PROPERTIES EXPORT_NAME enet POSITION_INDEPENDENT_CODE ON
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
