# Each adapter is a static library that holds all it shares with the others, so a program names only
# those that it uses. The linker takes a shared part once.
include(${PROJECT_SOURCE_DIR}/cmake/firkin-find-libraries.cmake)

function(firkin_compile_as_adapter target)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${target} PUBLIC firkin)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

function(firkin_add_adapter name)
    cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "SOURCES;NEEDS")
    add_library(firkin_${name} STATIC ${_SOURCES} $<TARGET_OBJECTS:firkin_transport_parts>)
    add_library(firkin::${name} ALIAS firkin_${name})
    firkin_compile_as_adapter(firkin_${name})
    foreach(library ${_NEEDS})
        if(NOT TARGET firkin::lib${library})
            message(FATAL_ERROR "firkin::${name} needs lib${library} and its headers. "
                                "Install them, or set CMAKE_PREFIX_PATH.")
        endif()
        target_link_libraries(firkin_${name} PUBLIC firkin::lib${library})
    endforeach()
    if(WIN32)
        target_link_libraries(firkin_${name} PUBLIC ws2_32 bcrypt advapi32)
    endif()
    set_target_properties(firkin_${name} PROPERTIES EXPORT_NAME ${name}
                                                    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

file(GLOB parts CONFIGURE_DEPENDS os/*.c transport/*.c)
if(BUILD_SHARED_LIBS) # The core then keeps these to itself.
    list(APPEND parts ../base/errors/problem.c ../base/os/file_posix.c ../base/os/file_windows.c)
endif()
add_library(firkin_transport_parts OBJECT ${parts})
firkin_compile_as_adapter(firkin_transport_parts)

if((FIRKIN_BUILD_UDP OR FIRKIN_BUILD_WEBSOCKET) AND TARGET firkin::libmbedtls)
    file(GLOB parts CONFIGURE_DEPENDS certificate/*.c)
    add_library(firkin_certificate_parts OBJECT ${parts})
    firkin_compile_as_adapter(firkin_certificate_parts)
    target_link_libraries(firkin_certificate_parts PRIVATE firkin::libmbedtls)
    set(certificates $<TARGET_OBJECTS:firkin_certificate_parts>)
endif()

if(FIRKIN_BUILD_UDP)
    file(GLOB sources CONFIGURE_DEPENDS udp/*.c)
    firkin_add_adapter(udp SOURCES ${sources} ${certificates} NEEDS mbedtls)
endif()

if(FIRKIN_BUILD_WEBSOCKET AND EMSCRIPTEN)
    firkin_add_adapter(websocket SOURCES websocket/browser.c websocket/inbox.c)
    target_link_libraries(firkin_websocket PUBLIC websocket.js)
elseif(FIRKIN_BUILD_WEBSOCKET)
    file(GLOB sources CONFIGURE_DEPENDS websocket/*.c)
    firkin_add_adapter(websocket SOURCES ${sources} ${certificates} NEEDS websockets mbedtls)
endif()

if(FIRKIN_BUILD_ENET)
    file(GLOB sources CONFIGURE_DEPENDS enet.c enet/*.c)
    firkin_add_adapter(enet SOURCES ${sources} NEEDS enet)
endif()
