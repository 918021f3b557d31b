/* What the staged schedule launches, as the mock's log shows it. */
#include "kernels_src/arguments.h"
#include "tests/support/rig.h"

#include <stdio.h>

#define PERIODIC(size, blocks)                                                                     \
    "units: lattice\ndomain: {size: " size "}\nfluid: {viscosity: 0.1}\n" PERIODIC_2D              \
    "numerics: {schedule: staged, blocks: [" blocks "]}\n"                                         \
    "initial: {velocity: [0.02, '0.01*sin(x/5)']}\n"
#define CIRCLE "bodies: [{shape: circle, center: [15.5, 11.5], radius: 4.3}]\n"

#define THREE_LEVELS                                                                               \
    PERIODIC("[64, 48]", "[8, 8]")                                                                 \
    "refine:\n"                                                                                    \
    "- {level: 1, min: [4, 4], max: [28, 28]}\n- {level: 1, min: [36, 6], max: [58, 24]}\n"        \
    "- {level: 2, min: [10, 10], max: [22, 22]}\n- {level: 2, min: [39, 10], max: [43, 16]}\n"     \
    "bodies:\n- {name: coarse, shape: circle, center: [40.2, 38.1], radius: 3}\n"                  \
    "- {name: middle, shape: circle, center: [51.2, 15.1], radius: 2.5}\n"                         \
    "- {name: fine, shape: circle, center: [16.2, 16.1], radius: 2}\n"                             \
    "probes: [{name: far, at: [10, 40]}, {name: near, at: [41, 13]}]\n"

enum { MOST_LEVELS = 3 };

/* Launches as words such as "halo1a": the kernel, its level, and the buffer that it reads. */
typedef struct {
    char text[1 << 16];
    size_t length;
} trace;

static void note(trace *words, const char *kernel, int level, int buffer)
{
    const size_t room = sizeof words->text - words->length;
    const int length =
        snprintf(words->text + words->length, room, "%s%d%c ", kernel, level, 'a' + buffer);
    assert_true((size_t)length < room);
    words->length += (size_t)length;
}

/* A level's buffers are the source and the destination of its first step. */
typedef struct {
    const void *of[MOST_LEVELS][2];
} buffers;

static buffers find_buffers(pf_mock *mock)
{
    buffers found = {0};
    for (int64_t k = 0; k < pf_mock_log_size(mock); k++) {
        const pf_mock_entry *entry = pf_mock_log_entry(mock, k);
        if (!entry->kernel || strcmp(entry->kernel, "step") != 0)
            continue;
        const pf_step_arguments *step = entry->arguments;
        const void **own = found.of[step->blocks.level];
        if (!own[0]) {
            own[0] = step->source;
            own[1] = step->destination;
        }
        assert_ptr_equal(step->destination, own[step->source == own[0]]);
        assert_ptr_not_equal(step->destination, step->source);
    }
    return found;
}

/* The arguments of every kernel but tally begin with its source. */
static void read_log(pf_mock *mock, trace *words)
{
    const buffers known = find_buffers(mock);
    for (int64_t k = 0; k < pf_mock_log_size(mock); k++) {
        const pf_mock_entry *entry = pf_mock_log_entry(mock, k);
        if (!entry->kernel)
            continue;
        int place = 0;
        if (strcmp(entry->kernel, "tally") != 0)
            while (place < 2 * MOST_LEVELS &&
                   known.of[place / 2][place % 2] != *(const void *const *)entry->arguments)
                place++;
        note(words, entry->kernel, place / 2, place % 2);
    }
}

/* Which stages have work, as the case's geometry implies. */
typedef struct {
    int levels;
    bool halo;
    bool boundary;
    bool probe[MOST_LEVELS];
} stages;

/* The rule of docs/architecture.md. */
static void advance(trace *words, const stages *has, int level, int *buffer)
{
    if (level + 1 < has->levels) {
        note(words, "explode", level, buffer[level]);
        advance(words, has, level + 1, buffer);
        advance(words, has, level + 1, buffer);
    }
    if (has->halo)
        note(words, "halo", level, buffer[level]);
    if (has->boundary)
        note(words, "boundary", level, buffer[level]);
    note(words, "step", level, buffer[level]);
    buffer[level] ^= 1;
}

static void predict(trace *words, const stages *has, int64_t steps)
{
    int buffer[MOST_LEVELS] = {0};
    for (int64_t step = 0; step < steps; step++) {
        advance(words, has, 0, buffer);
        for (int level = 0; level < has->levels; level++)
            if (has->probe[level])
                note(words, "probe", level, buffer[level]);
        note(words, "tally", 0, 0);
    }
}

/* Takes `calls` times `steps` steps, and checks their launches, their waits and their bits. */
static void assert_launches(const char *text, stages has, int calls, int64_t steps)
{
    trace expected = {0};
    trace logged = {0};
    rig setup = rig_start(text);
    for (int call = 0; call < calls; call++)
        assert_ok(pf_simulation_step(setup.simulation, steps));
    predict(&expected, &has, calls * steps);
    read_log(setup.mock, &logged);
    assert_string_equal(logged.text, expected.text);
    assert_int_equal(pf_mock_count_calls(setup.mock, "cuStreamSynchronize"), calls);
    assert_string_equal(hash_of(setup.simulation).text, hash_on_cpu(text, calls * steps).text);
    rig_finish(&setup);
}

static void a_circle_needs_boundary_then_step(void **state)
{
    (void)state;
    assert_launches(PERIODIC("[32, 24]", "[16, 12]") CIRCLE, (stages){1, .boundary = true}, 1, 5);
}

static void blocks_that_do_not_divide_the_box_need_halo_first(void **state)
{
    (void)state;
    assert_launches(PERIODIC("[32, 24]", "[10, 7]") CIRCLE,
                    (stages){1, .halo = true, .boundary = true}, 1, 5);
}

static void an_empty_box_needs_no_boundary(void **state)
{
    (void)state;
    assert_launches(PERIODIC("[32, 24]", "[16, 12]"), (stages){.levels = 1}, 1, 5);
}

static uint64_t bytes_of_words(const char *text)
{
    rig setup = rig_start(text);
    assert_ok(pf_simulation_step(setup.simulation, 1));
    uint64_t bytes = UINT64_MAX;
    for (int64_t k = 0; k < pf_mock_log_size(setup.mock); k++) {
        const pf_mock_entry *entry = pf_mock_log_entry(setup.mock, k);
        if (entry->kernel && strcmp(entry->kernel, "step") == 0) {
            const void *words = ((const pf_step_arguments *)entry->arguments)->blocks.words;
            bytes = words ? bytes_at(setup.mock, words) : 0;
        }
    }
    rig_finish(&setup);
    return bytes;
}

/* The circle lies on the corner of four blocks, and the larger box has twelve others. */
static void plain_blocks_carry_no_words(void **state)
{
    (void)state;
    assert_int_equal(bytes_of_words(PERIODIC("[32, 24]", "[16, 12]")), 0);
    assert_int_equal(bytes_of_words(PERIODIC("[64, 48]", "[16, 12]") CIRCLE),
                     sizeof(uint32_t) * 4 * 16 * 12);
}

static void a_patch_takes_two_steps_within_each_of_level_0(void **state)
{
    (void)state;
    assert_launches(
        PERIODIC("[48, 48]", "[4, 4]") "refine: [{level: 1, min: [6, 6], max: [26, 26]}]\n",
        (stages){2, .halo = true}, 1, 3);
}

static const stages three_levels = {3, true, true, {true, false, true}};

static void three_levels_nest_their_steps(void **state)
{
    (void)state;
    assert_launches(THREE_LEVELS, three_levels, 1, 3);
}

static void single_steps_equal_one_call_in_order_buffers_and_bits(void **state)
{
    (void)state;
    assert_launches(THREE_LEVELS, three_levels, 3, 1);
}

/* The second call starts at an odd step, and both are long enough to replay batches. */
static void long_calls_keep_the_order_and_wait_once(void **state)
{
    (void)state;
    assert_launches(THREE_LEVELS, three_levels, 2, 23);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_circle_needs_boundary_then_step),
        cmocka_unit_test(blocks_that_do_not_divide_the_box_need_halo_first),
        cmocka_unit_test(an_empty_box_needs_no_boundary),
        cmocka_unit_test(plain_blocks_carry_no_words),
        cmocka_unit_test(a_patch_takes_two_steps_within_each_of_level_0),
        cmocka_unit_test(three_levels_nest_their_steps),
        cmocka_unit_test(single_steps_equal_one_call_in_order_buffers_and_bits),
        cmocka_unit_test(long_calls_keep_the_order_and_wait_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
