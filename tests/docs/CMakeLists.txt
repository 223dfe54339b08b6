# The manual's code. Each C file here gives the excerpts of one page what they take for granted.
find_program(FIRKIN_PYTHON python3 REQUIRED)
set(python ${FIRKIN_PYTHON} -B)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
execute_process(COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/excerpts.py
                        ${CMAKE_CURRENT_BINARY_DIR}/excerpts COMMAND_ERROR_IS_FATAL ANY)

file(GLOB settings CONFIGURE_DEPENDS *.c)
foreach(setting ${settings})
    get_filename_component(page ${setting} NAME_WE)
    firkin_add_test(docs/${page} ${setting})
    # The linter is not to ask an excerpt for the error handling that it leaves out.
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/excerpts)
    target_compile_options(${target} PRIVATE -O0)
endforeach()
target_link_libraries(test_docs_enet PRIVATE firkin::enet)
target_link_libraries(test_docs_transports PRIVATE firkin::udp)

add_test(NAME docs/follow COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/follow.py ${PROJECT_BINARY_DIR})
add_test(NAME docs/links COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/links.py)
