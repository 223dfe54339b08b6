# The tests that every platform runs, and what they are linked with.
set(folders base codec compat containers faults net play save schema stored tools/replay world)
list(TRANSFORM folders REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/\\0/*.c")
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR} ${folders})
list(TRANSFORM suites REPLACE "[.]c$" "")
# These are no suites, or need more of a system than some platforms have.
list(REMOVE_ITEM suites faults/system_calls save/files save/traveller schema/levels stored/write)

file(GLOB support_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/support/*.c)
add_library(support STATIC ${support_sources})
target_include_directories(support PUBLIC ${CMAKE_CURRENT_LIST_DIR} ${firkin_SOURCE_DIR}/src
                                          ${firkin_SOURCE_DIR}/compat)
target_compile_definitions(support PUBLIC FIRKIN_STORED="${CMAKE_CURRENT_LIST_DIR}/stored")
target_link_libraries(support PUBLIC firkin firkin_tool_parts)
# gcc remarks on every over-aligned argument that its ABI changed in 2011.
target_compile_options(support PUBLIC $<$<C_COMPILER_ID:GNU>:-Wno-psabi>)
# Tests keep their assertions whichever way the library is built, unless they ask not to.
target_compile_options(support PUBLIC
                       $<IF:$<BOOL:$<TARGET_PROPERTY:DROPS_ASSERTIONS>>,-DNDEBUG,-UNDEBUG>)
