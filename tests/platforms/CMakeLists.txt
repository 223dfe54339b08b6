# The tests as another platform runs them; see run.sh. They are one program, since some of the
# linkers are slow.
cmake_minimum_required(VERSION 3.21)
project(firkin_platform LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(FIRKIN_BUILD_TOOL ON)
add_subdirectory(../.. firkin)
# One platform tests the drop-in form: the one whose compiler is slowest to start.
if(EMSCRIPTEN)
    execute_process(COMMAND ${firkin_SOURCE_DIR}/scripts/amalgamate.py
                    OUTPUT_FILE ${CMAKE_CURRENT_BINARY_DIR}/firkin.c COMMAND_ERROR_IS_FATAL ANY)
    set_target_properties(firkin PROPERTIES SOURCES ${CMAKE_CURRENT_BINARY_DIR}/firkin.c)
endif()
include(../suites.cmake)
target_include_directories(support PUBLIC ../bare)

add_executable(suites suites.c)
add_executable(transcript transcript.c)
add_executable(traveller ../world/traveller.c)
foreach(name ${suites})
    string(REPLACE "/" "_" function "run_${name}")
    target_sources(suites PRIVATE ../${name}.c)
    set_source_files_properties(../${name}.c PROPERTIES COMPILE_DEFINITIONS main=${function})
    string(APPEND listing "SUITE(${function})")
endforeach()
set_source_files_properties(suites.c PROPERTIES COMPILE_DEFINITIONS "SUITES=${listing}")

# It brings its own copy of the library's calls to the system. WebAssembly has no such system.
if(NOT EMSCRIPTEN)
    add_executable(system_calls ../faults/system_calls.c)
    target_link_libraries(system_calls PRIVATE support)
endif()
foreach(program suites transcript traveller)
    target_link_libraries(${program} PRIVATE support)
endforeach()
