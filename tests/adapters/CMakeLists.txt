firkin_add_test(adapters/enet enet.c)
target_link_libraries(${target} PRIVATE firkin::enet)

add_library(network STATIC network.c relay.c)
target_link_libraries(network PUBLIC support firkin::udp firkin::websocket)
foreach(name transports udp websocket)
    firkin_add_test(adapters/${name} ${name}.c)
    target_link_libraries(${target} PRIVATE network firkin::enet)
endforeach()

# A client of another version of the game.
get_target_property(game firkin_ships SOURCES)
add_executable(stranger_bot ${PROJECT_SOURCE_DIR}/examples/net/bot.c ${game})
target_compile_definitions(stranger_bot PRIVATE POSITION_BITS=20)
target_link_libraries(stranger_bot PRIVATE firkin::udp firkin::websocket $<$<PLATFORM_ID:Linux>:m>)
set_target_properties(stranger_bot PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                                              RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_program(FIRKIN_PYTHON python3 REQUIRED)
foreach(name match hosting)
    add_test(NAME adapters/${name}
             COMMAND ${FIRKIN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
    set_tests_properties(adapters/${name} PROPERTIES ENVIRONMENT PROGRAMS=${PROJECT_BINARY_DIR})
endforeach()

add_test(NAME adapters/header
         COMMAND sh ${PROJECT_SOURCE_DIR}/tests/headers.sh ${CMAKE_C_COMPILER}
                 ${CMAKE_CXX_COMPILER} ${FIRKIN_ENET_DIR})
