// Reads certificates and keys, and names a certificate by its fingerprint.
#ifndef FK_ADAPTERS_CERTIFICATE_CERTIFICATE_H
#define FK_ADAPTERS_CERTIFICATE_CERTIFICATE_H

#include "adapters/certificate/mbedtls.h"

#define FK_DIGEST_SIZE 32

/// Like "AB:CD:...".
typedef struct fk_fingerprint {
    char text[3 * FK_DIGEST_SIZE];
} fk_fingerprint;

/// "" if there is no memory for it.
fk_fingerprint fk_fingerprint_of(const mbedtls_x509_crt *certificate);

/// Takes either case, and ignores colons and white space.
bool fk_fingerprint_parse(const char *text, fk_fingerprint *fingerprint);

/// Both read a PEM file, and name it in a problem. `passes_unknown` passes over a certificate that
/// cannot be read, if another can.
fk_status fk_read_certificates(mbedtls_x509_crt *chain, const char *path, bool passes_unknown,
                               fk_allocator scratch, fk_problem *problem);
fk_status fk_read_key(mbedtls_pk_context *key, const char *path, fk_allocator scratch,
                      fk_problem *problem);

#endif
