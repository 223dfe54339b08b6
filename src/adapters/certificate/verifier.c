#include "adapters/certificate/verifier.h"

#include "base/errors/problem.h"

fk_status fk_verifier_init(fk_verifier *self, fk_connector *connector,
                           const fk_connect_options *options, fk_problem *problem) {
    mbedtls_x509_crt_init(&self->authorities);
    if (!options->fingerprint && !options->authorities)
        return fk_fail(problem, FK_INVALID,
                       "the client needs the server's fingerprint, or authorities to check it by");
    if (options->fingerprint && !fk_fingerprint_parse(options->fingerprint, &self->pinned))
        return fk_fail(problem, FK_INVALID,
                       "\"%s\" is no fingerprint, which has 64 hexadecimal digits",
                       options->fingerprint);
    const char *host;
    fk_status status = fk_connector_resolve(connector, options, &host, problem);
    if (status != FK_OK) return status;
    if (strlen(host) >= sizeof self->host)
        return fk_fail(problem, FK_INVALID, "the server's address is too long");
    memcpy(self->host, host, strlen(host) + 1);
    self->has_authorities = options->authorities != NULL;
    status = fk_mbedtls_start(problem);
    if (status != FK_OK || !self->has_authorities) return status;
    return fk_read_certificates(&self->authorities, options->authorities, true,
                                connector->transport.allocator, problem);
}

void fk_verifier_free(fk_verifier *self) {
    mbedtls_x509_crt_free(&self->authorities);
}

static bool misses_pin(const fk_verifier *self) {
    return self->pinned.text[0] && strcmp(self->pinned.text, self->seen.text) != 0;
}

// Mbed TLS 2 matches only names.
static bool is_for_ip(const mbedtls_x509_crt *certificate, const char *host) {
    fk_ip ip;
    if (!fk_ip_parse(host, &ip)) return false;
    const size_t start = fk_ip_is_v4(&ip) ? FK_IPV4_OFFSET : 0;
    for (const mbedtls_x509_sequence *name = &certificate->subject_alt_names; name;
         name = name->next)
        if (name->buf.tag == (MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_X509_SAN_IP_ADDRESS) &&
            name->buf.len == sizeof ip - start &&
            memcmp(name->buf.p, ip.bytes + start, name->buf.len) == 0)
            return true;
    return false;
}

// A pin says all there is to say of a certificate, whatever its name, its dates and its issuer.
int fk_verifier_callback(void *verifier, mbedtls_x509_crt *certificate, int depth,
                         uint32_t *faults) {
    fk_verifier *self = verifier;
    if (!self->has_authorities) *faults = 0;
    if (depth > 0) return 0;
    if (is_for_ip(certificate, self->host)) *faults &= ~(uint32_t)MBEDTLS_X509_BADCERT_CN_MISMATCH;
    self->seen = fk_fingerprint_of(certificate);
    if (misses_pin(self)) *faults |= MBEDTLS_X509_BADCERT_NOT_TRUSTED;
    return 0;
}

static const char *words_for(uint32_t faults) {
    if (faults & MBEDTLS_X509_BADCERT_NOT_TRUSTED) return "none of the authorities has signed it";
    if (faults & MBEDTLS_X509_BADCERT_CN_MISMATCH) return "it is for another name";
    if (faults & MBEDTLS_X509_BADCERT_EXPIRED) return "it has expired";
    if (faults & MBEDTLS_X509_BADCERT_FUTURE) return "it is not valid yet, by this machine's clock";
    return "its key or its algorithms are not fit for a server";
}

void fk_verifier_reject(fk_verifier *self, uint32_t faults, fk_connector *connector,
                        fk_client_link *link) {
    fk_problem why;
    if (misses_pin(self))
        (void)fk_fail(&why, FK_MISMATCH, "the server has the wrong fingerprint: %s, and not %s",
                      self->seen.text, self->pinned.text);
    else
        (void)fk_fail(&why, FK_MISMATCH, "the certificate of %s is refused, since %s", self->host,
                      words_for(faults));
    fk_connector_lose(connector, link, why.text);
    if (self->seen.text[0] && strcmp(self->seen.text, self->refused.text) == 0)
        fk_connector_refuse(connector, why.text);
    self->refused = self->seen;
}
