/* Quantities in words for people. A phrase is returned by value, so `phrase_bytes(n).text` can be
 * an argument of printf. */
#ifndef PF_CLI_PHRASE_H
#define PF_CLI_PHRASE_H

#include <patchflow/patchflow.h>

typedef struct {
    char text[256];
} phrase;

/* As printf, cut to fit. */
phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "512 B", "1.5 MiB", "78.1 GiB". */
phrase phrase_bytes(uint64_t bytes);

/* "0.4 s", "3 min 20 s", "2 h 05 min", "12 d 03 h". */
phrase phrase_duration(double seconds);

/* "1 level", "3 levels". */
phrase phrase_count(int64_t count, const char *noun);

/* "cpu (MODEL, AVX2, 2 threads)". */
phrase phrase_device(const pf_device *device);

#endif
