// What differs between Mbed TLS 2.28, 3 and 4, and what all its users here need.
#ifndef FK_ADAPTERS_CERTIFICATE_MBEDTLS_H
#define FK_ADAPTERS_CERTIFICATE_MBEDTLS_H

#include <firkin/allocator.h>

#include <mbedtls/ssl.h>
#include <mbedtls/version.h>

/// Ends the arguments of a call that takes a source of randomness. Version 4 has its own.
#if MBEDTLS_VERSION_MAJOR < 4
#define FK_WITH_RANDOM , fk_mbedtls_random, NULL
#else
#define FK_WITH_RANDOM
#endif

/// The same, for a call that takes one only in version 3.
#if MBEDTLS_VERSION_MAJOR == 3
#define FK_WITH_BLINDING FK_WITH_RANDOM
#else
#define FK_WITH_BLINDING
#endif

int fk_mbedtls_random(void *unused, unsigned char *out, size_t size);

/// Call it before any other use.
fk_status fk_mbedtls_start(fk_problem *problem);

/// Writes "`words`: what the error means".
fk_status fk_mbedtls_fail(fk_problem *problem, fk_status status, const char *words, int error);

/// A key on the curve P-256, which every browser takes.
int fk_mbedtls_generate_key(mbedtls_pk_context *key);

int fk_mbedtls_set_random_serial(mbedtls_x509write_cert *certificate);

/// Allows only DTLS 1.2, and only curves that are quick.
void fk_mbedtls_restrict(mbedtls_ssl_config *config);

#endif
