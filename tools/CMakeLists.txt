# The demos play the example's game, and so do the example's own programs.
file(GLOB game CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/ships/*.c)
add_library(firkin_ships STATIC ${game})
target_include_directories(firkin_ships PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(firkin_ships PUBLIC firkin $<$<PLATFORM_ID:Linux>:m>)

# Everything but main() is a library, so that the tests can reach it.
file(GLOB parts CONFIGURE_DEPENDS cli/*.c common/*.c demo/*.c replay/*.c)
list(FILTER parts EXCLUDE REGEX "/main[.]c$")
add_library(firkin_tool_parts STATIC ${parts})
target_include_directories(firkin_tool_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(firkin_tool_parts PUBLIC firkin_ships $<$<PLATFORM_ID:Darwin>:iconv>)

# scripts/web_page.sh builds these for WebAssembly. Here they are compiled for their warnings.
if(FIRKIN_BUILD_TESTS)
    add_library(firkin_web_pages OBJECT web/match.c web/online.c web/visitor.c)
    target_link_libraries(firkin_web_pages PRIVATE firkin_tool_parts)
endif()

add_executable(firkin_tool cli/main.c)
target_link_libraries(firkin_tool PRIVATE firkin_tool_parts)
target_compile_definitions(firkin_tool PRIVATE FIRKIN_VERSION="${PROJECT_VERSION}")
set_target_properties(firkin_tool PROPERTIES OUTPUT_NAME firkin
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
