# The tests that every platform runs, and what they are linked with.
set(suites
    base/allocator base/arena base/hash base/memory base/quantize base/schema base/scratch base/text
    codec/delta codec/formats codec/inspect codec/payload codec/properties
    compat/table
    containers/any_map containers/array containers/array_model containers/assertions
    containers/block containers/collisions containers/column_map containers/damage
    containers/erased containers/interner containers/keys containers/map containers/map_model
    containers/multimap containers/ordered_map containers/perfect_map containers/pool
    containers/probing containers/slot_map containers/string
    faults/allocations faults/full_worlds faults/limits faults/replication
    net/cases net/link_sim net/memory net/own_keys net/refusals net/simulation net/traffic
    net/values
    stored/read
    tools/replay
    world/entities world/history world/memory world/migration world/model world/save world/views)

set(support_sources hosts.c model.c party.c samples.c stage.c states.c support.c verbs.c wire.c
                    zoo.c)
list(TRANSFORM support_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/support/)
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
