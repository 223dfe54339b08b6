find_path(FIRKIN_CMOCKA_DIR cmocka.h REQUIRED)
find_library(FIRKIN_CMOCKA cmocka REQUIRED)

include(suites.cmake)
target_include_directories(support SYSTEM PUBLIC ${FIRKIN_CMOCKA_DIR})
target_link_libraries(support PUBLIC ${FIRKIN_CMOCKA})

function(firkin_add_program target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE support)
endfunction()

# Sets `target` for the caller.
function(firkin_add_test name)
    string(REPLACE "/" "_" target "test_${name}")
    firkin_add_program(${target} ${ARGN})
    add_test(NAME ${name} COMMAND ${target})
    set(target ${target} PARENT_SCOPE)
endfunction()

# The linter should see each file once.
function(firkin_add_variant name variant flags)
    firkin_add_test(${name}_${variant} ${ARGN})
    target_compile_options(${target} PRIVATE ${flags})
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    if(variant STREQUAL NDEBUG)
        set_target_properties(${target} PROPERTIES DROPS_ASSERTIONS ON)
    endif()
endfunction()

function(firkin_add_script_test name)
    add_test(NAME ${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
endfunction()

foreach(name ${suites} faults/system_calls save/files)
    firkin_add_test(${name} ${name}.c)
endforeach()

foreach(name base/scratch containers/keys containers/loops containers/released world/gone_views)
    firkin_add_variant(${name} NDEBUG "" ${name}.c)
endforeach()

# Unoptimised, verbs take another way.
foreach(name containers/map_model containers/multimap world/views)
    firkin_add_variant(${name} O0 -O0 ${name}.c)
endforeach()

set(c_and_cxx shared_stamp/family.cpp shared_stamp/main.c shared_stamp/other.c
              shared_stamp/other.cpp)
firkin_add_test(shared_stamp ${c_and_cxx})

firkin_add_test(cpp/ranges cpp/ranges.cpp)
firkin_add_test(cpp/gaps cpp/gaps.cpp)
firkin_add_test(cpp/declare cpp/declare.cpp)

find_package(Threads REQUIRED)
foreach(name watched/batches watched/readers watched/writers)
    firkin_add_test(${name} ${name}.c)
    target_link_libraries(${target} PRIVATE Threads::Threads)
endforeach()

foreach(name checks game targets)
    firkin_add_test(tools/demo/${name} tools/demo/${name}.c)
endforeach()
firkin_add_script_test(tools/demo/netcode)

firkin_add_program(traveller save/traveller.c)
firkin_add_script_test(tools/cli/command $<TARGET_FILE:firkin_tool>)
firkin_add_script_test(tools/cli/saves $<TARGET_FILE:firkin_tool> $<TARGET_FILE:traveller>)

# The rest is about the compiler, or needs more of the address space than a sanitizer leaves.
if(CMAKE_C_FLAGS MATCHES "sanitize|coverage")
    return()
endif()

# `make test-platforms` and `make test-data` run these, and write_stored is for new formats.
firkin_add_program(transcript platforms/transcript.c)
firkin_add_program(real_data real_data.c)
firkin_add_program(real_inputs real_inputs.c)
firkin_add_program(write_stored stored/write.c)

# Built for their warnings and for the linter; tests build their own copies.
add_library(quiet_code OBJECT api/everything.c quiet_calls.c schema/levels.c
                              tools/gdb/subject.c ${PROJECT_SOURCE_DIR}/compat/table.c)
target_link_libraries(quiet_code PRIVATE firkin)
target_include_directories(quiet_code PRIVATE .)
target_compile_options(quiet_code PRIVATE -O2 -Werror $<$<C_COMPILER_ID:GNU>:-Wno-psabi>)

foreach(level O0 Og O3)
    firkin_add_variant(shared_stamp ${level} "-${level};-fstrict-aliasing" ${c_and_cxx})
endforeach()
foreach(level Og O3)
    firkin_add_variant(containers/damage ${level} "-${level};-fstrict-aliasing" containers/damage.c
                       support/verbs.c)
endforeach()

firkin_add_script_test(schema/same_levels ${CMAKE_C_COMPILER})
firkin_add_script_test(compile_errors/run ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
firkin_add_script_test(compile_errors/forgotten ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
firkin_add_script_test(headers ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
firkin_add_script_test(compat/alone ${CMAKE_C_COMPILER})
firkin_add_script_test(plain_c ${CMAKE_C_COMPILER})
firkin_add_script_test(need)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    firkin_add_script_test(tools/cli/streaming $<TARGET_FILE:firkin_tool>)
    add_test(NAME faults/limits_in_64_MiB
             COMMAND sh -c "ulimit -v 65536 && exec \"$0\"" $<TARGET_FILE:test_faults_limits>)

    firkin_add_script_test(tools/gdb/run ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER}
                           $<TARGET_FILE:firkin>)

    add_subdirectory(docs)

    find_program(FIRKIN_VALGRIND valgrind REQUIRED)
    firkin_add_program(secrets watched/secrets.c)
    firkin_add_program(opening watched/opening.c)
    add_test(NAME watched/secrets COMMAND ${FIRKIN_VALGRIND} -q --error-exitcode=1 --leak-check=full
                                          $<TARGET_FILE:secrets>)
    firkin_add_script_test(watched/opening $<TARGET_FILE:opening>)
endif()
