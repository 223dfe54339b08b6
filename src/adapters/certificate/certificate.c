#include "adapters/certificate/certificate.h"

#include "base/errors/problem.h"
#include "base/os/file.h"

#include <mbedtls/platform_util.h>

#include <stdio.h>
#include <string.h>

// The bundle of all public authorities has a quarter of it.
#define LARGEST_FILE ((size_t)1 << 20)

fk_fingerprint fk_fingerprint_of(const mbedtls_x509_crt *certificate) {
    unsigned char digest[FK_DIGEST_SIZE];
    fk_fingerprint result = {""};
    if (mbedtls_md(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), certificate->raw.p,
                   certificate->raw.len, digest) != 0)
        return result;
    for (size_t i = 0; i < FK_DIGEST_SIZE; i++) {
        if (i) result.text[3 * i - 1] = ':';
        (void)snprintf(result.text + 3 * i, 3, "%02X", digest[i]);
    }
    return result;
}

bool fk_fingerprint_parse(const char *text, fk_fingerprint *fingerprint) {
    const size_t whole = sizeof fingerprint->text - 1;
    size_t size = 0;
    for (; *text; text++) {
        if (strchr(": \t\r\n", *text)) continue;
        if (size == whole || !strchr("0123456789ABCDEFabcdef", *text)) return false;
        if (size % 3 == 2) fingerprint->text[size++] = ':';
        fingerprint->text[size++] = (char)(*text >= 'a' ? *text - 'a' + 'A' : *text);
    }
    fingerprint->text[size] = 0;
    return size == whole;
}

// Mbed TLS takes PEM as a text whose size counts its NUL.
typedef struct pem_file {
    char *text;
    size_t size, room;
} pem_file;

static fk_status read_pem(pem_file *pem, const char *path, fk_allocator scratch,
                          fk_problem *problem) {
    fk_file file;
    fk_status status = fk_file_open(&file, path, problem);
    if (status != FK_OK) return status;
    pem->room = (file.size < LARGEST_FILE ? (size_t)file.size : LARGEST_FILE) + 1;
    pem->text = fk_allocate(scratch, pem->room, 1);
    status = pem->text ? fk_file_read(&file, pem->text, pem->room, &pem->size, problem)
                       : fk_explain(problem, FK_NO_MEMORY);
    fk_file_close(&file);
    if (status != FK_OK) return status;
    if (pem->size == pem->room) return fk_fail(problem, FK_TOO_LARGE, "it has more than 1 MiB");
    pem->text[pem->size++] = 0;
    if (strlen(pem->text) + 1 < pem->size)
        return fk_fail(problem, FK_CORRUPT,
                       "it is binary or UTF-16, and not the plain text of PEM");
    return FK_OK;
}

static fk_status finish(pem_file *pem, fk_status status, const char *path, fk_allocator scratch,
                        fk_problem *problem) {
    if (pem->text) mbedtls_platform_zeroize(pem->text, pem->size);
    fk_deallocate(scratch, pem->text, pem->room, 1);
    return status == FK_OK ? FK_OK : fk_fail_within(problem, status, "%s: ", path);
}

static fk_status parse_certificates(mbedtls_x509_crt *chain, const pem_file *pem,
                                    bool passes_unknown, fk_problem *problem) {
    if (!strstr(pem->text, "-----BEGIN CERTIFICATE-----"))
        return fk_fail(problem, FK_CORRUPT, "it has no certificate");
    const int result = mbedtls_x509_crt_parse(chain, (const unsigned char *)pem->text, pem->size);
    if (result < 0)
        return fk_mbedtls_fail(problem, FK_CORRUPT,
                               "its certificate cannot be read, or is not for RSA or ECDSA",
                               result);
    return result == 0 || passes_unknown
               ? FK_OK
               : fk_fail(problem, FK_CORRUPT, "%d of its certificates cannot be read", result);
}

fk_status fk_read_certificates(mbedtls_x509_crt *chain, const char *path, bool passes_unknown,
                               fk_allocator scratch, fk_problem *problem) {
    pem_file pem = {0};
    fk_status status = read_pem(&pem, path, scratch, problem);
    if (status == FK_OK) status = parse_certificates(chain, &pem, passes_unknown, problem);
    return finish(&pem, status, path, scratch, problem);
}

static fk_status parse_key(mbedtls_pk_context *key, const pem_file *pem, fk_problem *problem) {
    if (!strstr(pem->text, "PRIVATE KEY-----"))
        return fk_fail(problem, FK_CORRUPT, "it has no private key");
    if (strstr(pem->text, "ENCRYPTED"))
        return fk_fail(problem, FK_CORRUPT, "its key needs a password, which cannot be given");
    const int error = mbedtls_pk_parse_key(key, (const unsigned char *)pem->text, pem->size, NULL,
                                           0 FK_WITH_BLINDING);
    return error
               ? fk_mbedtls_fail(problem, FK_CORRUPT, "its key is no sound RSA or ECDSA key", error)
               : FK_OK;
}

fk_status fk_read_key(mbedtls_pk_context *key, const char *path, fk_allocator scratch,
                      fk_problem *problem) {
    pem_file pem = {0};
    fk_status status = read_pem(&pem, path, scratch, problem);
    if (status == FK_OK) status = parse_key(key, &pem, problem);
    return finish(&pem, status, path, scratch, problem);
}
