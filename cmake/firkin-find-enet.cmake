# Defines firkin::libenet as this machine's ENet, if it has one. Firkin's build and its installed
# package both include this, so that the package holds no path of the machine that built it.
find_path(FIRKIN_ENET_DIR enet/enet.h)
find_library(FIRKIN_ENET enet)
if(FIRKIN_ENET_DIR AND FIRKIN_ENET AND NOT TARGET firkin::libenet)
    add_library(firkin::libenet UNKNOWN IMPORTED)
    set_target_properties(firkin::libenet PROPERTIES
                          IMPORTED_LOCATION "${FIRKIN_ENET}"
                          INTERFACE_INCLUDE_DIRECTORIES "${FIRKIN_ENET_DIR}"
                          INTERFACE_LINK_LIBRARIES "$<$<PLATFORM_ID:Windows>:ws2_32;winmm>")
endif()
