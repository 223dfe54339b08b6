# What `cmake --install` and CPack put in place. The result can be moved as a whole.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/firkin)

install(TARGETS firkin EXPORT firkin INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/firkin TYPE INCLUDE)
install(FILES tools/gdb/firkin_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/firkin)
install(FILES LICENSE TYPE DOC RENAME copyright)
if(FIRKIN_BUILD_TOOL)
    if(BUILD_SHARED_LIBS)
        file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
        set_target_properties(firkin_tool PROPERTIES INSTALL_RPATH
                              "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library}")
    endif()
    install(TARGETS firkin_tool)
endif()

install(EXPORT firkin NAMESPACE firkin:: FILE firkin-targets.cmake DESTINATION ${package_directory})
install(FILES cmake/firkin-config.cmake cmake/firkin-find-libraries.cmake
        DESTINATION ${package_directory})
# Later releases keep the documented interface; CHANGELOG.md has the exceptions.
write_basic_package_version_file(firkin-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/firkin-config-version.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(definitions "")
if(BUILD_SHARED_LIBS AND WIN32)
    set(definitions " -DFK_SHARED")
endif()
configure_file(cmake/firkin.pc.in firkin.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/firkin.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

function(firkin_install_adapter adapter over requires libraries)
    if(NOT TARGET firkin_${adapter})
        return()
    endif()
    if(WIN32)
        string(APPEND libraries " -lws2_32 -lbcrypt -ladvapi32")
    endif()
    install(TARGETS firkin_${adapter} EXPORT firkin)
    configure_file(cmake/firkin-adapter.pc.in firkin-${adapter}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/firkin-${adapter}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Debian 12's Mbed TLS has no file for pkg-config.
set(mbedtls " -lmbedtls -lmbedx509 -lmbedcrypto")
firkin_install_adapter(udp "encrypted UDP" "" "${mbedtls}")
if(EMSCRIPTEN)
    firkin_install_adapter(websocket WebSocket "" " -lwebsocket.js")
else()
    firkin_install_adapter(websocket WebSocket ", libwebsockets, openssl" "${mbedtls}")
endif()
firkin_install_adapter(enet ENet ", libenet" "")

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Firkin authors")
    set(CPACK_PACKAGE_DESCRIPTION "The C11 library, its adapters, their headers and the firkin command.")
    set(CPACK_DEBIAN_PACKAGE_NAME libfirkin-dev)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6-dev)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmbedtls-dev, libwebsockets-dev, libenet-dev")
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    include(CPack)
endif()
