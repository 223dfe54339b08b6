add_executable(example_inventory inventory.c)
target_link_libraries(example_inventory PRIVATE firkin)
add_test(NAME examples/inventory COMMAND example_inventory)
set_tests_properties(examples/inventory PROPERTIES
                     PASS_REGULAR_EXPRESSION "^26 bytes carried 3 charges\n$")
