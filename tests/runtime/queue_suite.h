/* The contract of runtime/queue.h, for any device. */
#ifndef PF_TESTS_RUNTIME_QUEUE_SUITE_H
#define PF_TESTS_RUNTIME_QUEUE_SUITE_H

#include "runtime/base/memory.h"
#include "tests/runtime/small_kernels.h"
#include "tests/support/check.h"

#include <pthread.h>

enum { WORDS = 1001, LARGE_WORDS = 700001, REPLAYS = 3, SUITE_THREADS = 4 };

static pf_device *suite_device;

static inline int open_queue(void **state)
{
    pf_queue *queue = NULL;
    assert_ok(pf_queue_open(&queue, suite_device, &small_sources));
    assert_ok(pf_queue_enter(queue));
    *state = queue;
    return 0;
}

static inline int close_queue(void **state)
{
    pf_queue *queue = *state;
    assert_ok(pf_queue_leave(queue));
    assert_ok(pf_queue_close(&queue));
    assert_null(queue);
    assert_ok(pf_queue_close(&queue));
    return 0;
}

static inline void *allocated(pf_queue *queue, size_t bytes)
{
    void *address = NULL;
    assert_ok(pf_queue_allocate(queue, bytes, &address));
    assert_non_null(address);
    assert_int_equal((uintptr_t)address % 64, 0);
    return address;
}

static inline const pf_kernel *loaded(pf_queue *queue, const pf_kernel_request *request)
{
    const pf_kernel *kernel = NULL;
    assert_ok(pf_queue_load(queue, request, &kernel));
    return kernel;
}

static inline void bytes_move_exactly_where_they_are_sent(void **state)
{
    pf_queue *queue = *state;
    const size_t bytes = sizeof(uint32_t) * LARGE_WORDS;
    const size_t moved = bytes - 21;
    unsigned char *first = allocated(queue, bytes);
    unsigned char *second = allocated(queue, bytes);
    unsigned char *pageable = pf_allocate(bytes, 1);
    void *pinned = NULL;
    assert_ok(pf_queue_allocate_pinned(queue, bytes, &pinned));
    for (size_t index = 0; index < bytes; index++)
        pageable[index] = (unsigned char)(index % 251);

    assert_ok(pf_queue_upload(queue, first, pageable, bytes));
    assert_ok(pf_queue_fill(queue, second, 0xfcfcfcfc, LARGE_WORDS));
    assert_ok(pf_queue_copy(queue, second + 3, first + 10, moved));
    assert_ok(pf_queue_download(queue, pinned, second, bytes));
    assert_ok(pf_queue_wait(queue));
    const unsigned char *got = pinned;
    assert_int_equal(got[2], 0xfc);
    assert_int_equal(memcmp(got + 3, pageable + 10, moved), 0);
    assert_int_equal(got[3 + moved], 0xfc);
    assert_int_equal(got[bytes - 1], 0xfc);
    pf_free(pageable);
}

static inline void a_fill_writes_whole_words_and_zero_sizes_do_nothing(void **state)
{
    pf_queue *queue = *state;
    uint32_t got[4];
    uint32_t *words = allocated(queue, sizeof got);
    void *nothing = got;
    const pf_program *empty = NULL;
    assert_ok(pf_queue_allocate(queue, 0, &nothing));
    assert_null(nothing);
    assert_ok(pf_queue_record(queue, NULL, 0, &empty));
    assert_ok(pf_queue_fill(queue, words, 9, 4));
    assert_ok(pf_queue_fill(queue, words + 1, 0x7fc01234, 2));
    assert_ok(pf_queue_replay(queue, empty));
    assert_ok(pf_queue_fill(queue, NULL, 1, 0));
    assert_ok(pf_queue_upload(queue, NULL, NULL, 0));
    assert_ok(pf_queue_copy(queue, NULL, NULL, 0));
    assert_ok(pf_queue_download(queue, NULL, NULL, 0));
    assert_ok(pf_queue_download(queue, got, words, sizeof got));
    assert_ok(pf_queue_wait(queue));
    const uint32_t expected[] = {9, 0x7fc01234, 0x7fc01234, 9};
    assert_memory_equal(got, expected, sizeof got);
}

/* Fills with `seed`, launches once and replays a program of two launches, none of which commute. */
static inline pf_status scramble_words(pf_queue *queue, uint32_t seed, uint32_t result[WORDS])
{
    const size_t bytes = sizeof(uint32_t) * WORDS;
    const pf_kernel *by_3 = NULL;
    const pf_kernel *by_5 = NULL;
    const pf_program *program = NULL;
    void *words = NULL;
    void *spare = NULL;
    void *pinned = NULL;
    PF_TRY(pf_queue_load(queue, &by_3_request, &by_3));
    PF_TRY(pf_queue_load(queue, &by_5_request, &by_5));
    PF_TRY(pf_queue_allocate(queue, bytes, &words));
    PF_TRY(pf_queue_allocate(queue, bytes, &spare));
    PF_TRY(pf_queue_allocate_pinned(queue, bytes, &pinned));
    PF_TRY(pf_queue_fill(queue, words, seed, WORDS));

    pf_launch launches[] = {small_launch(by_3, words, WORDS, 1),
                            small_launch(by_5, words, WORDS, 2)};
    PF_TRY(pf_queue_record(queue, launches, PF_COUNT_OF(launches), &program));
    launches[0] = small_launch(by_5, words, WORDS, 7);
    PF_TRY(pf_queue_launch(queue, &launches[0]));
    for (int replay = 0; replay < REPLAYS; replay++)
        PF_TRY(pf_queue_replay(queue, program));

    PF_TRY(pf_queue_download(queue, pinned, words, bytes));
    PF_TRY(pf_queue_wait(queue));
    PF_TRY(pf_queue_upload(queue, spare, pinned, bytes));
    PF_TRY(pf_queue_copy(queue, words, spare, bytes));
    PF_TRY(pf_queue_download(queue, result, words, bytes));
    return pf_queue_wait(queue);
}

static inline void check_scrambled(uint32_t seed, const uint32_t result[WORDS])
{
    for (uint32_t item = 0; item < WORDS; item++) {
        uint32_t expected = seed * 5 + 7 + item;
        for (int replay = 0; replay < REPLAYS; replay++)
            expected = (expected * 3 + 1 + item) * 5 + 2 + item;
        assert_int_equal(result[item], expected);
    }
}

static inline void launches_and_replays_run_in_order(void **state)
{
    uint32_t result[WORDS] = {0};
    assert_ok(scramble_words(*state, 11, result));
    check_scrambled(11, result);
}

static inline void products_are_rounded_and_subnormals_kept(void **state)
{
    pf_queue *queue = *state;
    /* (1 + 2^-12)^2 rounds to 1 + 2^-11; fused with the sum, 2^-24 would be left. */
    float triples[] = {-0x1.002p0F, 0x1.001p0F, 0x1.001p0F, 0, 0x1p-120F, 0x1p-20F};
    void *values = allocated(queue, sizeof triples);
    const pf_launch launch = small_launch(loaded(queue, &multiply_add_request), values, 2, 0);
    assert_ok(pf_queue_upload(queue, values, triples, sizeof triples));
    assert_ok(pf_queue_launch(queue, &launch));
    assert_ok(pf_queue_wait(queue));
    assert_ok(pf_queue_download(queue, triples, values, sizeof triples));
    assert_ok(pf_queue_wait(queue));
    assert_true(triples[0] == 0);
    assert_true(triples[3] == 0x1p-140F);
}

static inline void a_grid_may_exceed_65535_groups(void **state)
{
    pf_queue *queue = *state;
    const uint32_t count = 65537 * GROUP_THREADS;
    uint32_t *words = allocated(queue, sizeof *words * count);
    uint32_t last = 0;
    const pf_launch launch = small_launch(loaded(queue, &by_3_request), words, count, 4);
    assert_ok(pf_queue_fill(queue, words, 2, count));
    assert_ok(pf_queue_launch(queue, &launch));
    assert_ok(pf_queue_download(queue, &last, words + count - 1, sizeof last));
    assert_ok(pf_queue_wait(queue));
    assert_int_equal(last, 2 * 3 + 4 + count - 1);
}

static inline void launches_past_the_limits_are_refused(void **state)
{
    pf_queue *queue = *state;
    const pf_program *program = NULL;
    pf_kernel_request wide = by_3_request;
    pf_launch launch = {.kernel = loaded(queue, &by_3_request), .groups = 0};
    assert_refused(pf_queue_launch(queue, &launch), PF_ERROR_DEVICE, "scramble has 0 groups");
    launch.groups = INT64_C(1) << 31;
    assert_refused(pf_queue_record(queue, &launch, 1, &program), PF_ERROR_DEVICE, "2147483648");
    wide.threads = 1025;
    assert_refused(pf_queue_load(queue, &wide, &launch.kernel), PF_ERROR_DEVICE, "1025 threads");
    launches_and_replays_run_in_order(state);
}

/* The suite's teardown closes the queue. */
static inline void a_queue_closes_with_work_in_flight(void **state)
{
    pf_queue *queue = *state;
    const pf_program *program = NULL;
    void *words = allocated(queue, sizeof(uint32_t) * LARGE_WORDS);
    const pf_launch launch = small_launch(loaded(queue, &by_3_request), words, LARGE_WORDS, 0);
    assert_ok(pf_queue_fill(queue, words, 0, LARGE_WORDS));
    assert_ok(pf_queue_record(queue, &launch, 1, &program));
    for (int replay = 0; replay < 20; replay++)
        assert_ok(pf_queue_replay(queue, program));
}

typedef struct {
    uint32_t seed;
    pf_status status;
    uint32_t result[WORDS];
} suite_job;

static inline void *scramble_on_own_queue(void *argument)
{
    suite_job *job = argument;
    pf_queue *queue = NULL;
    job->status = pf_queue_open(&queue, suite_device, &small_sources);
    if (job->status == PF_OK)
        job->status = pf_queue_enter(queue);
    if (job->status == PF_OK)
        job->status = pf_queue_leave_after(queue, scramble_words(queue, job->seed, job->result));
    const pf_status closed = pf_queue_close(&queue);
    if (job->status == PF_OK)
        job->status = closed;
    return NULL;
}

static inline void threads_share_a_device(void **state)
{
    (void)state;
    pthread_t threads[SUITE_THREADS];
    suite_job jobs[SUITE_THREADS];
    for (uint32_t index = 0; index < SUITE_THREADS; index++) {
        jobs[index] = (suite_job){.seed = 100 + index};
        assert_int_equal(pthread_create(&threads[index], NULL, scramble_on_own_queue, &jobs[index]),
                         0);
    }
    for (int index = 0; index < SUITE_THREADS; index++)
        assert_int_equal(pthread_join(threads[index], NULL), 0);
    for (int index = 0; index < SUITE_THREADS; index++) {
        assert_ok(jobs[index].status);
        check_scrambled(jobs[index].seed, jobs[index].result);
    }
}

static inline void the_device_tells_its_memory(void **state)
{
    (void)state;
    uint64_t free_bytes = 0;
    assert_ok(pf_device_free_bytes(suite_device, &free_bytes));
    assert_in_range(free_bytes, 1, pf_device_describe(suite_device)->total_bytes);
}

#define test_with_queue(test) cmocka_unit_test_setup_teardown(test, open_queue, close_queue)

/* Returns the count of failures, and destroys the device. */
static inline int run_queue_suite(pf_device *device)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_tells_its_memory),
        test_with_queue(bytes_move_exactly_where_they_are_sent),
        test_with_queue(a_fill_writes_whole_words_and_zero_sizes_do_nothing),
        test_with_queue(launches_and_replays_run_in_order),
        test_with_queue(products_are_rounded_and_subnormals_kept),
        test_with_queue(a_grid_may_exceed_65535_groups),
        test_with_queue(launches_past_the_limits_are_refused),
        test_with_queue(a_queue_closes_with_work_in_flight),
        cmocka_unit_test(threads_share_a_device)};
    if (!device) {
        print_error("%s\n", pf_last_error());
        return 1;
    }
    suite_device = device;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pf_device_destroy(device);
    return failures;
}

#endif
