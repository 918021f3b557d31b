#include "runtime/base/pool.h"

#include "runtime/base/host.h"
#include "runtime/base/memory.h"
#include "tests/support/check.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_ITEMS = 700, THREADS = 4 };

static int open_pool(void **state)
{
    pf_pool *pool = NULL;
    assert_ok(pf_pool_create(&pool, THREADS));
    *state = pool;
    return 0;
}

static int close_pool(void **state)
{
    pf_pool_destroy(*state);
    return 0;
}

typedef struct {
    int *visits; /* plain, so that ThreadSanitizer checks the hand-over between runs */
    int64_t grain;
} tally;

static void count_visits(const void *context, int64_t first, int64_t end)
{
    const tally *counted = context;
    for (int64_t item = first; item < end; item++)
        counted->visits[item] += first % counted->grain == 0 ? 1 : MAX_ITEMS;
}

static void every_item_is_done_once(void **state)
{
    (void)state;
    const int thread_counts[] = {1, 2, 3, 9};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t index = 0; index < PF_COUNT_OF(thread_counts); index++) {
        pf_pool *pool = NULL;
        assert_ok(pf_pool_create(&pool, thread_counts[index]));
        for (int run = 0; run < 1500; run++) {
            int visits[MAX_ITEMS] = {0};
            const int64_t count = nrand48(seed) % MAX_ITEMS;
            const tally counted = {visits, 1 + nrand48(seed) % 90};
            pf_pool_run(pool, count, counted.grain, count_visits, &counted);
            for (int64_t item = 0; item < MAX_ITEMS; item++)
                assert_int_equal(visits[item], item < count);
        }
        pf_pool_destroy(pool);
    }
}

static _Atomic int64_t covered;

static void add_length(const void *context, int64_t first, int64_t end)
{
    (void)context;
    atomic_fetch_add(&covered, end - first);
}

static void ranges_may_exceed_32_bits(void **state)
{
    const int64_t count = (INT64_C(1) << 45) + 12345;
    pf_pool_run(*state, count, 1, add_length, NULL);
    assert_int_equal(atomic_load(&covered), count);
}

typedef struct {
    pthread_t thread;
    int rounding;
    bool blocks_signals;
} sighting;

static sighting sightings[THREADS];
static atomic_int arrived;

/* No item ends until all have begun, so each is on a thread of its own. */
static void meet(const void *context, int64_t first, int64_t end)
{
    (void)end;
    sigset_t blocked;
    (void)pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sightings[first] = (sighting){pthread_self(), fegetround(), sigismember(&blocked, SIGTERM)};
    atomic_fetch_add(&arrived, 1);
    while (atomic_load(&arrived) < *(const int *)context)
        (void)sched_yield();
}

static void workers_have_default_modes_and_take_no_signals(void **state)
{
    assert_int_equal(fesetround(FE_UPWARD), 0);
    assert_int_equal(open_pool(state), 0);
    for (int run = 0; run < 20; run++) {
        atomic_store(&arrived, 0);
        pf_pool_run(*state, THREADS, 1, meet, &(int){THREADS});
        for (int item = 0; item < THREADS; item++) {
            const bool is_caller = pthread_equal(sightings[item].thread, pthread_self());
            assert_int_equal(sightings[item].rounding, FE_TONEAREST);
            assert_int_equal(sightings[item].blocks_signals, !is_caller);
        }
    }
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
}

static void one_grain_runs_on_the_caller(void **state)
{
    atomic_store(&arrived, 0);
    pf_pool_run(*state, 8, 8, meet, &(int){1});
    assert_int_equal(atomic_load(&arrived), 1);
    assert_true(pthread_equal(sightings[0].thread, pthread_self()));
}

static pf_status fail_from(void *lowest, int64_t item)
{
    const int64_t first = *(const int64_t *)lowest;
    if (item < first)
        return PF_OK;
    return PF_FAIL(item == first ? PF_ERROR_CASE : PF_ERROR_WRITE, "item %d.", (int)item);
}

static void the_lowest_failure_is_reported(void **state)
{
    int64_t lowest = 0;
    for (; lowest < 200; lowest++) {
        char *expected = NULL;
        assert_ok(pf_format(&expected, "item %d.", (int)lowest));
        assert_refused(pf_pool_try(*state, 200, fail_from, &lowest), PF_ERROR_CASE, expected);
        pf_free(expected);
    }
    assert_ok(pf_pool_try(*state, 200, fail_from, &lowest));
}

static void the_environment_sets_the_default_count(void **state)
{
    (void)state;
    assert_int_equal(setenv("PATCHFLOW_THREADS", "5", 1), 0);
    assert_int_equal(setenv("OMP_NUM_THREADS", "37,2", 1), 0);
    assert_int_equal(pf_pool_default_threads(), 5);
    assert_int_equal(unsetenv("PATCHFLOW_THREADS"), 0);
    assert_int_equal(pf_pool_default_threads(), 37);
    assert_int_equal(setenv("OMP_NUM_THREADS", "many", 1), 0);
    assert_int_equal(pf_pool_default_threads(), pf_host_cores(""));
}

static void a_count_out_of_range_is_refused(void **state)
{
    pf_pool *pool = *state;
    assert_refused(pf_pool_create(&pool, 0), PF_ERROR_ARGUMENT, "1 to 1024");
    assert_null(pool);
    assert_refused(pf_pool_create(&pool, 1025), PF_ERROR_ARGUMENT, "1025");
}

#define test_with_pool(test) cmocka_unit_test_setup_teardown(test, open_pool, close_pool)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_is_done_once),
        test_with_pool(ranges_may_exceed_32_bits),
        cmocka_unit_test_teardown(workers_have_default_modes_and_take_no_signals, close_pool),
        test_with_pool(one_grain_runs_on_the_caller),
        test_with_pool(the_lowest_failure_is_reported),
        cmocka_unit_test(the_environment_sets_the_default_count),
        test_with_pool(a_count_out_of_range_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
