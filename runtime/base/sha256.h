/* SHA-256, for the state hash and the kernel cache. */
#ifndef PF_BASE_SHA256_H
#define PF_BASE_SHA256_H

#include "runtime/base/error.h"

typedef struct {
    uint8_t bytes[32];
} pf_digest;

pf_status pf_sha256(const void *data, size_t bytes, pf_digest *digest);

/* Of two stretches of bytes, one after the other. */
pf_status pf_sha256_of_two(const void *first, size_t first_bytes, const void *second,
                           size_t second_bytes, pf_digest *digest);
void pf_digest_to_hex(const pf_digest *digest, char hex[PF_HASH_TEXT_SIZE]);

#endif
