#include "runtime/base/sha256.h"

#include <openssl/sha.h>

pf_status pf_sha256(const void *data, size_t bytes, pf_digest *digest)
{
    if (!SHA256(data, bytes, digest->bytes))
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
