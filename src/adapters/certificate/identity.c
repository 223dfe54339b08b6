#include "adapters/certificate/identity.h"

#include "adapters/os/system.h"
#include "base/errors/problem.h"

#include <mbedtls/platform_util.h>

#include <stdio.h>

#define DEFAULT_PATH "firkin-server.pem"
#define SUBJECT "CN=Firkin server"
// Clients pin it, so it is never to expire. RFC 5280 sets that last date aside for this.
#define FIRST_DAY "20200101000000"
#define LAST_DAY "99991231235959"

static int write_certificate(mbedtls_pk_context *key, unsigned char *out, size_t room) {
    mbedtls_x509write_cert made;
    mbedtls_x509write_crt_init(&made);
    mbedtls_x509write_crt_set_md_alg(&made, MBEDTLS_MD_SHA256);
    mbedtls_x509write_crt_set_subject_key(&made, key);
    mbedtls_x509write_crt_set_issuer_key(&made, key);
    int error = mbedtls_x509write_crt_set_subject_name(&made, SUBJECT);
    if (!error) error = mbedtls_x509write_crt_set_issuer_name(&made, SUBJECT);
    if (!error) error = mbedtls_x509write_crt_set_validity(&made, FIRST_DAY, LAST_DAY);
    if (!error) error = mbedtls_x509write_crt_set_basic_constraints(&made, false, -1);
    if (!error) error = fk_mbedtls_set_random_serial(&made);
    if (!error) error = mbedtls_x509write_crt_pem(&made, out, room FK_WITH_RANDOM);
    mbedtls_x509write_crt_free(&made);
    return error;
}

static fk_status make_file(const char *path, fk_problem *problem) {
    char pem[4096] = "";
    mbedtls_pk_context key;
    mbedtls_pk_init(&key);
    int error = fk_mbedtls_generate_key(&key);
    if (!error) error = write_certificate(&key, (unsigned char *)pem, sizeof pem);
    const size_t used = error ? 0 : strlen(pem);
    if (!error)
        error = mbedtls_pk_write_key_pem(&key, (unsigned char *)pem + used, sizeof pem - used);
    const fk_status status =
        error ? fk_mbedtls_fail(problem, FK_IO, "cannot make a certificate", error)
              : fk_create_private_file(path, (fk_bytes){pem, strlen(pem)}, problem);
    mbedtls_pk_free(&key);
    mbedtls_platform_zeroize(pem, sizeof pem);
    return status == FK_IO ? fk_fail_within(problem, status, "%s: ", path) : status;
}

// Mbed TLS has a call for this, but that of 4.1 refuses sound RSA keys.
static bool is_pair(mbedtls_x509_crt *certificate, mbedtls_pk_context *key) {
    unsigned char certified[2048] = {0}, own[sizeof certified] = {0};
    return mbedtls_pk_write_pubkey_der(&certificate->pk, certified, sizeof certified) > 0 &&
           mbedtls_pk_write_pubkey_der(key, own, sizeof own) > 0 &&
           memcmp(certified, own, sizeof own) == 0;
}

static fk_status read_files(fk_identity *self, fk_allocator scratch, fk_problem *problem) {
    fk_status status =
        fk_read_certificates(&self->chain, self->certificate_path, false, scratch, problem);
    if (status == FK_OK) status = fk_read_key(&self->key, self->key_path, scratch, problem);
    if (status != FK_OK) return status;
    if (!is_pair(&self->chain, &self->key))
        return fk_fail(problem, FK_MISMATCH,
                       "the key in %s is not that of the first certificate in %s", self->key_path,
                       self->certificate_path);
    self->fingerprint = fk_fingerprint_of(&self->chain);
    return FK_OK;
}

fk_status fk_identity_load(fk_identity *self, const fk_listen_options *options,
                           fk_allocator scratch, fk_problem *problem) {
    mbedtls_x509_crt_init(&self->chain);
    mbedtls_pk_init(&self->key);
    self->certificate_path = options->certificate ? options->certificate : DEFAULT_PATH;
    self->key_path = options->key ? options->key : self->certificate_path;
    fk_problem trouble; // The caller's is written only on failure.
    fk_status status = fk_mbedtls_start(&trouble);
    if (status == FK_OK) status = read_files(self, scratch, &trouble);
    if (status == FK_NOT_FOUND && !options->key) {
        const fk_status making = make_file(self->certificate_path, &trouble);
        status =
            making == FK_OK || making == FK_EXISTS ? read_files(self, scratch, &trouble) : making;
        if (status == FK_OK && making == FK_OK)
            (void)fprintf(stderr, "Made the certificate %s. Its fingerprint is %s\n",
                          self->certificate_path, self->fingerprint.text);
    }
    if (status != FK_OK && problem) *problem = trouble;
    return status;
}

void fk_identity_free(fk_identity *self) {
    mbedtls_x509_crt_free(&self->chain);
    mbedtls_pk_free(&self->key);
}
