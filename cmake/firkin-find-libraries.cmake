# Finds what the adapters need. Firkin's build and its installed package both include this, so that
# the package holds no path of the machine that built it.

# Defines firkin::lib<name> if this machine has that library and all that it links.
function(firkin_find_library name header)
    string(TOUPPER FIRKIN_${name} path)
    find_path(${path}_DIR ${header})
    find_library(${path} ${name})
    foreach(linked ${ARGN})
        if(linked MATCHES "^firkin::" AND NOT TARGET ${linked})
            return()
        endif()
    endforeach()
    if(${path}_DIR AND ${path} AND NOT TARGET firkin::lib${name})
        add_library(firkin::lib${name} UNKNOWN IMPORTED)
        set_target_properties(firkin::lib${name} PROPERTIES
                              IMPORTED_LOCATION "${${path}}"
                              INTERFACE_INCLUDE_DIRECTORIES "${${path}_DIR}"
                              INTERFACE_LINK_LIBRARIES "${ARGN}")
    endif()
endfunction()

firkin_find_library(enet enet/enet.h $<$<PLATFORM_ID:Windows>:ws2_32> $<$<PLATFORM_ID:Windows>:winmm>)
firkin_find_library(mbedcrypto mbedtls/md.h $<$<PLATFORM_ID:Windows>:bcrypt>)
firkin_find_library(mbedx509 mbedtls/x509_crt.h firkin::libmbedcrypto)
firkin_find_library(mbedtls mbedtls/ssl.h firkin::libmbedx509)
firkin_find_library(crypto openssl/x509.h)
firkin_find_library(ssl openssl/ssl.h firkin::libcrypto)
firkin_find_library(websockets libwebsockets.h firkin::libssl)
