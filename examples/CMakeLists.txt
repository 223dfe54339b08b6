# Each example is also a test of the line that it prints.
function(firkin_add_example file output)
    get_filename_component(name ${file} NAME_WE)
    add_executable(example_${name} ${file})
    target_link_libraries(example_${name} PRIVATE firkin)
    # Given a pattern, CTest ignores the exit status, so a failure must spoil the output.
    add_test(NAME examples/${name}
             COMMAND sh -c "\"$0\" || echo \"exit status $?\"" $<TARGET_FILE:example_${name}>)
    set_tests_properties(examples/${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}\n$")
endfunction()

firkin_add_example(inventory.c
                   "the whole bag takes 156 bytes\nthe change takes 15 bytes\ncharges went from 3 to 2")
firkin_add_example(leaderboard.c "knight 350, archer 300, wizard 200, 2 in team 1")
firkin_add_example(lru_cache.c "loaded a b c d b for a total of 7")
firkin_add_example(scheduler.c "sum 500500. the pool grew to [0-9][0-9][0-9][0-9] slots and never moved")
firkin_add_example(pathfinding.c
                   "200 searches agree with a plain one: [1-9][0-9]+ found a path, [1-9][0-9]* found none")
firkin_add_example(migration.c "health 80, gold 1200, mana 50, 3 meals, 12 of item 7, 250 cm up")
firkin_add_example(rollback.c "(player [12] rolled back [1-9][0-9] times\n)+their worlds agree")
firkin_add_example(engine.cpp "[0-9][0-9][0-9] bytes bring the client to 100 things
14 bytes bring the client to 150 things
14 bytes bring the client to 100 things")
