// Checks a server's certificate for a client, by its fingerprint or by an authority.
#ifndef FK_ADAPTERS_CERTIFICATE_VERIFIER_H
#define FK_ADAPTERS_CERTIFICATE_VERIFIER_H

#include "adapters/certificate/certificate.h"
#include "adapters/transport/connector.h"

/// A zeroed one is safe to free.
typedef struct fk_verifier {
    fk_fingerprint pinned; ///< It may be "".
    bool has_authorities;
    mbedtls_x509_crt authorities;
    char host[256];
    fk_fingerprint seen;    ///< In the latest check.
    fk_fingerprint refused; ///< In the last check that failed.
} fk_verifier;

/// Also finds the connector's addresses. FK_INVALID if the options give it nothing to check.
fk_status fk_verifier_init(fk_verifier *self, fk_connector *connector,
                           const fk_connect_options *options, fk_problem *problem);
void fk_verifier_free(fk_verifier *self);

/// For Mbed TLS to call as it checks a chain against `authorities` and `host`.
int fk_verifier_callback(void *verifier, mbedtls_x509_crt *certificate, int depth,
                         uint32_t *faults);

/// Loses the link, whose check has found those faults. A certificate may have been damaged on its
/// way, so the server is refused only when it shows the same one again.
void fk_verifier_reject(fk_verifier *self, uint32_t faults, fk_connector *connector,
                        fk_client_link *link);

#endif
