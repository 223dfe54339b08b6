firkin_add_test(adapters/enet enet.c)
target_link_libraries(${target} PRIVATE firkin::enet)

# A client of another version of the game.
get_target_property(game firkin_ships SOURCES)
add_executable(stranger_client ${PROJECT_SOURCE_DIR}/examples/net/client.c ${game})
target_compile_definitions(stranger_client PRIVATE POSITION_BITS=20)
target_link_libraries(stranger_client PRIVATE firkin::enet $<$<PLATFORM_ID:Linux>:m>)
set_target_properties(stranger_client PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME adapters/match
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/match.sh $<TARGET_FILE:example_net_server>
                 $<TARGET_FILE:example_net_client> $<TARGET_FILE:stranger_client>)
add_test(NAME adapters/header
         COMMAND sh ${PROJECT_SOURCE_DIR}/tests/headers.sh ${CMAKE_C_COMPILER}
                 ${CMAKE_CXX_COMPILER} ${FIRKIN_ENET_DIR})
