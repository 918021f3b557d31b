#include "runtime/base/sha256.h"

#include <openssl/evp.h>

pf_status pf_sha256(const void *data, size_t bytes, pf_digest *digest)
{
    return pf_sha256_of_two(data, bytes, NULL, 0, digest);
}

pf_status pf_sha256_of_two(const void *first, size_t first_bytes, const void *second,
                           size_t second_bytes, pf_digest *digest)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool done = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL) &&
                      EVP_DigestUpdate(context, first, first_bytes) &&
                      EVP_DigestUpdate(context, second, second_bytes) &&
                      EVP_DigestFinal_ex(context, digest->bytes, NULL);
    EVP_MD_CTX_free(context);
    if (!done)
        return PF_FAIL(PF_ERROR_HOST_MEMORY, "OpenSSL could not compute a SHA-256 digest");
    return PF_OK;
}

void pf_digest_to_hex(const pf_digest *digest, char hex[PF_HASH_TEXT_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < sizeof digest->bytes; i++) {
        hex[2 * i] = digits[digest->bytes[i] >> 4];
        hex[2 * i + 1] = digits[digest->bytes[i] & 15];
    }
    hex[PF_HASH_TEXT_SIZE - 1] = '\0';
}
