/* A stand on the device under test, with the host's copies of its arrays. */
#ifndef PF_TESTS_TRANSMISSION_FIXTURE_H
#define PF_TESTS_TRANSMISSION_FIXTURE_H

#include "cli/verify/transmission/score.h"
#include "cli/verify/transmission/seeded.h"
#include "engine/transmission/workspace.h"
#include "runtime/base/memory.h"
#include "tests/support/check.h"

enum { CAPACITY = 65537, UNTOUCHED = 0x7fc12345 };

static pf_device *tested;
static pf_queue *stream_owner;
static stand on;
static array_block given, got, expected;

static int open_fixture(void **state)
{
    static const pf_sources no_kernels = {0};
    (void)state;
    assert_ok(pf_queue_open(&stream_owner, tested, &no_kernels));
    assert_ok(stand_open(&on, tested, CAPACITY, pf_queue_stream(stream_owner)));
    assert_ok(block_create(&given, CAPACITY));
    assert_ok(block_create(&got, CAPACITY));
    assert_ok(block_create(&expected, CAPACITY));
    return 0;
}

static int close_fixture(void **state)
{
    (void)state;
    pf_free(expected.start);
    pf_free(got.start);
    pf_free(given.start);
    pf_transmission_destroy(on.workspace);
    assert_ok(pf_queue_close(&stream_owner));
    oracle_release_caches();
    return 0;
}

static void draw_pixels(int64_t length)
{
    for (int64_t index = 0; index < length; index++) {
        const oracle_pixel pixel = seeded_image_pixel(7, index, DEPTHS_MIXED);
        for (int input = 0; input < ORACLE_INPUTS; input++)
            array_at(given, input)[index] = pixel.given[input];
    }
}

/* Marks the first `length` elements of every result. */
static void mark_results(int64_t length)
{
    for (int64_t index = 0; index < length; index++)
        got.start[index] = pf_bits_float(UNTOUCHED);
    for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        assert_ok(pf_transmission_upload(on.workspace, length, got.start,
                                         array_at(on.results, quantity)));
}

static int64_t count_touched(int64_t length)
{
    int64_t touched = 0;
    assert_ok(stand_download(&on, &(job){length, ALL_QUANTITIES, PF_BEAM_ARRAY}, got));
    for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        for (int64_t index = 0; index < length; index++)
            touched += pf_float_bits(array_at(got, quantity)[index]) != UNTOUCHED;
    return touched;
}

static void run_job(stand *where, const job *work, array_block results)
{
    assert_ok(stand_upload(where, work, given));
    assert_ok(stand_call(where, work, PF_CHECKED));
    assert_ok(stand_download(where, work, results));
}

static void assert_oracle_accepts(const job *work, array_block results)
{
    pf_pool *pool = NULL;
    score scores[ORACLE_QUANTITIES] = {0};
    assert_ok(pf_pool_create(&pool, 1));
    score_job(scores, pool, work, given, results, work->length);
    pf_pool_destroy(pool);
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        if (scores[quantity].wrong > 0)
            fail_msg("%s is wrong at length %lld", oracle_quantity_name(quantity),
                     (long long)work->length);
}

/* All that a kind of beam allows. */
static unsigned quantities_for(pf_beam_kind beam)
{
    return ALL_QUANTITIES & ~(beam == PF_BEAM_HOST_SCALAR ? ONLY(ORACLE_BEAM_GRADIENT) : 0);
}

#endif
