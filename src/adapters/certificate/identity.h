// A server's certificate and key, which are made if it has none.
#ifndef FK_ADAPTERS_CERTIFICATE_IDENTITY_H
#define FK_ADAPTERS_CERTIFICATE_IDENTITY_H

#include "adapters/certificate/certificate.h"

#include <firkin/transport.h>

/// A zeroed one is safe to free.
typedef struct fk_identity {
    mbedtls_x509_crt chain;
    mbedtls_pk_context key;
    fk_fingerprint fingerprint;
    const char *certificate_path, *key_path; ///< They last as long as the options' own.
} fk_identity;

fk_status fk_identity_load(fk_identity *self, const fk_listen_options *options,
                           fk_allocator scratch, fk_problem *problem);
void fk_identity_free(fk_identity *self);

#endif
