#include "adapters/certificate/mbedtls.h"

#include "adapters/os/system.h"
#include "base/errors/problem.h"

#include <mbedtls/error.h>
#include <psa/crypto.h>

#define SERIAL_SIZE 16

// The system's, which has no state for threads to share or for a fork to copy.
int fk_mbedtls_random(void *unused FK_UNUSED, unsigned char *out, size_t size) {
    enum { MOST_AT_ONCE = 256 };
    for (size_t at = 0; at < size; at += MOST_AT_ONCE)
        if (!fk_random_bytes(out + at, size - at < MOST_AT_ONCE ? size - at : MOST_AT_ONCE))
            return MBEDTLS_ERR_SSL_INTERNAL_ERROR;
    return 0;
}

fk_status fk_mbedtls_fail(fk_problem *problem, fk_status status, const char *words, int error) {
    char meaning[200];
    mbedtls_strerror(error, meaning, sizeof meaning);
    return fk_fail(problem, status, "%s: %s", words, meaning);
}

#if MBEDTLS_VERSION_MAJOR < 3

fk_status fk_mbedtls_start(fk_problem *problem FK_UNUSED) {
    return FK_OK;
}

int fk_mbedtls_generate_key(mbedtls_pk_context *key) {
    const int error = mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY));
    return error
               ? error
               : mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key) FK_WITH_RANDOM);
}

int fk_mbedtls_set_random_serial(mbedtls_x509write_cert *certificate) {
    mbedtls_mpi serial;
    mbedtls_mpi_init(&serial);
    int error = mbedtls_mpi_fill_random(&serial, SERIAL_SIZE FK_WITH_RANDOM);
    if (!error) error = mbedtls_x509write_crt_set_serial(certificate, &serial);
    mbedtls_mpi_free(&serial);
    return error;
}

void fk_mbedtls_restrict(mbedtls_ssl_config *config) {
    static const mbedtls_ecp_group_id curves[] = {MBEDTLS_ECP_DP_CURVE25519,
                                                  MBEDTLS_ECP_DP_SECP256R1,
                                                  MBEDTLS_ECP_DP_SECP384R1, MBEDTLS_ECP_DP_NONE};
    mbedtls_ssl_conf_curves(config, curves);
    mbedtls_ssl_conf_min_version(config, MBEDTLS_SSL_MAJOR_VERSION_3, MBEDTLS_SSL_MINOR_VERSION_3);
}

#else

fk_status fk_mbedtls_start(fk_problem *problem) {
    const psa_status_t error = psa_crypto_init();
    return error ? fk_fail(problem, FK_IO, "Mbed TLS cannot start (error %d)", (int)error) : FK_OK;
}

int fk_mbedtls_generate_key(mbedtls_pk_context *key) {
    psa_key_attributes_t about = psa_key_attributes_init();
    psa_set_key_type(&about, PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1));
    psa_set_key_bits(&about, 256);
    psa_set_key_usage_flags(&about, PSA_KEY_USAGE_EXPORT);
    mbedtls_svc_key_id_t made;
    int error = psa_generate_key(&about, &made);
    if (error) return error;
    error = mbedtls_pk_copy_from_psa(made, key);
    (void)psa_destroy_key(made);
    return error;
}

int fk_mbedtls_set_random_serial(mbedtls_x509write_cert *certificate) {
    unsigned char serial[SERIAL_SIZE];
    const int error = fk_mbedtls_random(NULL, serial, sizeof serial);
    serial[0] = (serial[0] & 0x3F) | 0x40; // Positive, and with no leading zero.
    return error ? error : mbedtls_x509write_crt_set_serial_raw(certificate, serial, sizeof serial);
}

void fk_mbedtls_restrict(mbedtls_ssl_config *config) {
    static const uint16_t curves[] = {
        MBEDTLS_SSL_IANA_TLS_GROUP_X25519, MBEDTLS_SSL_IANA_TLS_GROUP_SECP256R1,
        MBEDTLS_SSL_IANA_TLS_GROUP_SECP384R1, MBEDTLS_SSL_IANA_TLS_GROUP_NONE};
    mbedtls_ssl_conf_groups(config, curves);
}

#endif
