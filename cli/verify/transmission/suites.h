/* The inputs that the operator is held to. */
#ifndef PF_CLI_VERIFY_TRANSMISSION_SUITES_H
#define PF_CLI_VERIFY_TRANSMISSION_SUITES_H

#include "cli/verify/transmission/stand.h"

typedef enum {
    SUITE_RANGE, /* the four sweeps, whose every point is kept */
    SUITE_WEAK,
    SUITE_TAIL,
    SUITE_INVERSE,
    SUITE_EDGES,
    SUITE_GRADIENTS,
    SUITE_HARDEST,
    SUITE_SEEDED,
    SUITE_SEEDED_SCALAR,
    SUITE_EVERY_DEPTH, /* the two of an exhaustive run */
    SUITE_EVERY_REMOVED,
    SUITE_COUNT
} suite_id;

enum { SWEEPS = SUITE_EDGES, LEAST_POINTS = 3, MOST_POINTS = 4097 };

typedef struct {
    int64_t points;  /* of a sweep */
    int64_t samples; /* of a seeded suite */
    uint32_t seed;
    bool exhaustive;
    int64_t shard, shards; /* the part of the exhaustive suites to run, counted from 0 */
} suite_settings;

/* Its pixels have the indices first <= i < first + work.length. */
typedef struct {
    const char *name;
    int64_t first;
    job work;
} suite;

suite suite_describe(suite_id id, const suite_settings *settings);
oracle_pixel suite_pixel(suite_id id, const suite_settings *settings, int64_t index);

#endif
