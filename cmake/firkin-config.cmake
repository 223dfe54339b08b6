include("${CMAKE_CURRENT_LIST_DIR}/firkin-targets.cmake")
# Only a program that links an adapter needs its libraries to be found.
if(TARGET firkin::udp OR TARGET firkin::websocket OR TARGET firkin::enet)
    include("${CMAKE_CURRENT_LIST_DIR}/firkin-find-libraries.cmake")
endif()
