include("${CMAKE_CURRENT_LIST_DIR}/firkin-targets.cmake")
# Only a program that links the adapter needs ENet to be found.
if(TARGET firkin::enet)
    include("${CMAKE_CURRENT_LIST_DIR}/firkin-find-enet.cmake")
endif()
