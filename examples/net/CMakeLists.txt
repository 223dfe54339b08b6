# These two need each other, so their test is tests/adapters/processes.py.
foreach(name server bot)
    add_executable(ships_${name} ${name}.c)
    target_link_libraries(ships_${name} PRIVATE firkin_ships firkin::udp firkin::websocket)
    set_target_properties(ships_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
