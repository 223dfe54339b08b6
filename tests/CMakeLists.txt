find_path(FIRKIN_CMOCKA_DIR cmocka.h REQUIRED)
find_library(FIRKIN_CMOCKA cmocka REQUIRED)

firkin_add_library(firkin_portable)
target_compile_definitions(firkin_portable PUBLIC FK_PORTABLE)

function(firkin_add_support name library)
    add_library(${name} STATIC support/hosts.c support/model.c support/party.c
                               support/samples.c support/stage.c support/states.c
                               support/support.c support/wire.c)
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_include_directories(${name} SYSTEM PUBLIC ${FIRKIN_CMOCKA_DIR})
    # gcc remarks on every over-aligned argument that its ABI changed in 2011.
    target_compile_options(${name} PUBLIC $<$<C_COMPILER_ID:GNU>:-Wno-psabi>)
    target_link_libraries(${name} PUBLIC ${library} ${FIRKIN_CMOCKA} $<$<PLATFORM_ID:Linux>:m>)
endfunction()

# Tests keep their assertions whichever way the library is built, and the portable ones drop them,
# so that both mixtures of NDEBUG run.
firkin_add_support(support firkin)
target_compile_options(support PUBLIC -UNDEBUG)
firkin_add_support(support_portable firkin_portable)
target_compile_definitions(support_portable PUBLIC NDEBUG)

# The linter should see each file once.
set_target_properties(firkin_portable support_portable PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

function(firkin_add_test name support)
    string(REPLACE "/" "_" target "test_${name}")
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE ${support})
    add_test(NAME ${name} COMMAND ${target})
endfunction()

foreach(name
        base/allocator base/arena base/hash base/memory base/quantize base/schema base/scratch
        base/text
        codec/delta codec/formats codec/inspect codec/payload codec/properties
        containers/any_map containers/array containers/array_model containers/assertions
        containers/block containers/column_map containers/damage containers/erased
        containers/interner containers/keys containers/map containers/map_model
        containers/multimap containers/ordered_map containers/perfect_map containers/pool
        containers/probing containers/slot_map containers/string
        net/cases net/link_sim net/memory net/refusals net/simulation net/traffic net/values
        world/entities world/files world/history world/memory world/migration world/model
        world/save world/views)
    firkin_add_test(${name} support ${name}.c)
endforeach()

# It forges packets, for which it needs their check.
target_include_directories(test_net_refusals PRIVATE ${PROJECT_SOURCE_DIR}/src)

foreach(name base/hash base/scratch codec/formats containers/keys containers/map_model
             containers/probing)
    firkin_add_test(${name}_portable support_portable ${name}.c)
    string(REPLACE "/" "_" target "test_${name}_portable")
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

add_library(quiet_calls OBJECT quiet_calls.c)
target_link_libraries(quiet_calls PRIVATE firkin)
target_compile_options(quiet_calls PRIVATE -O2 -Werror)

# Unoptimised, verbs take another way.
foreach(name containers/map_model containers/multimap world/views)
    firkin_add_test(${name}_unoptimised support ${name}.c)
    string(REPLACE "/" "_" target "test_${name}_unoptimised")
    target_compile_options(${target} PRIVATE -O0)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

firkin_add_test(shared_stamp support
                shared_stamp/family.cpp shared_stamp/main.c shared_stamp/other.c
                shared_stamp/other.cpp)
firkin_add_test(tools/replay "support;firkin_tool_parts" tools/replay.c)

firkin_add_test(compat/table support compat/table.c)
target_include_directories(test_compat_table PRIVATE ${PROJECT_SOURCE_DIR}/compat)
# Built for its warnings and for the linter; the test has its own copy, with a failing malloc.
add_library(compat_table OBJECT ${PROJECT_SOURCE_DIR}/compat/table.c)

add_executable(digest_simd containers/digest.c)
target_link_libraries(digest_simd PRIVATE support)
add_executable(digest_portable containers/digest.c)
target_link_libraries(digest_portable PRIVATE support_portable)

add_executable(traveller world/traveller.c)
target_link_libraries(traveller PRIVATE firkin)

# For the linter; the test builds its own copies.
add_library(levels OBJECT base/levels.c)
target_link_libraries(levels PRIVATE firkin)

# `make test-data` installs its files and runs it.
add_executable(real_data real_data.c)
target_link_libraries(real_data PRIVATE support)

function(firkin_add_script_test name)
    add_test(NAME ${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
endfunction()

firkin_add_script_test(containers/same_bytes $<TARGET_FILE:digest_simd>
                       $<TARGET_FILE:digest_portable>)
firkin_add_script_test(base/same_levels ${CMAKE_C_COMPILER})
firkin_add_script_test(compile_errors/run ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
firkin_add_script_test(headers ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
firkin_add_script_test(compat/alone ${CMAKE_C_COMPILER})
firkin_add_script_test(need)
firkin_add_script_test(tools/command $<TARGET_FILE:firkin_tool>)
firkin_add_script_test(tools/saves $<TARGET_FILE:firkin_tool> $<TARGET_FILE:traveller>)
# A sanitizer reserves more address space than this test allows.
if(NOT CMAKE_C_FLAGS MATCHES sanitize AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    firkin_add_script_test(tools/streaming $<TARGET_FILE:firkin_tool>)
endif()
