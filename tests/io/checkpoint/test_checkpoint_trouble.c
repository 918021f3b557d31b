/* Writes that fail, and files that are damaged, forged or foreign. */
#include "io/checkpoint/reader.h"
#include "io/hdf5.h"
#include "tests/support/checkpoints.h"
#include "tests/support/command.h"
#include "tests/support/rig.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define TINY_FLOW                                                                                  \
    "units: lattice\ndomain: {size: [8, 6]}\nfluid: {viscosity: 0.05}\n"                           \
    "faces: {x_min: {type: inlet, velocity: [0.03, 0]}, x_max: outlet}\n"
#define TINY_NEST TINY_FLOW "refine: [{level: 1, min: [2, 2], max: [5, 4]}]\n"

/* Takes the place of the C library's for HDF5 too, as on a file system without locks. */
static int lock_calls;
int flock(int descriptor, int operation) /* NOLINT(readability-inconsistent-declaration-*) */
{
    (void)descriptor;
    (void)operation;
    lock_calls++;
    errno = ENOLCK;
    return -1;
}

static int64_t steps_in(const char *path)
{
    pf_checkpoint *checkpoint = NULL;
    assert_ok(pf_checkpoint_open(&checkpoint, path));
    assert_ok(pf_checkpoint_verify(checkpoint));
    const int64_t steps = pf_checkpoint_describe(checkpoint)->steps;
    pf_checkpoint_destroy(checkpoint);
    return steps;
}

/* ---- Writing ---- */

static void each_file_operation_fails_in_turn(void **state)
{
    (void)state;
    rig setup = rig_start(TINY_NEST);
    pf_checkpoint_writer *writers[2] = {NULL, NULL};
    assert_ok(pf_checkpoint_writer_create(&writers[1], setup.simulation));
    save(setup.simulation, "a.h5");
    const file_image older = image_of("a.h5");
    assert_ok(pf_simulation_step(setup.simulation, 1));
    for (int way = 0; way < 2; way++) {
        int64_t nth = 1;
        for (;; nth++) {
            write_image("a.h5", older);
            const int64_t refusals = pf_mock_count_file_refusals();
            assert_ok(pf_mock_fail_file_operation(nth, ENOSPC, PF_MOCK_FROM_THEN_ON));
            const pf_status status = write_with(writers[way], setup.simulation, "a.h5");
            pf_mock_clear_file_fault();
            if (pf_mock_count_file_refusals() == refusals) {
                assert_ok(status);
                break;
            }
            assert_refused(status, PF_ERROR_WRITE, "No space left");
            assert_in_range(steps_in("a.h5"), 0, 1); /* new if only the folder's sync failed */
            assert_int_equal(count_entries("."), 2);
            assert_int_equal(pf_simulation_state(setup.simulation), PF_STATE_READY);
        }
        assert_true(nth > 20);
        assert_int_equal(steps_in("a.h5"), 1);
    }
    test_free(older.bytes);
    pf_checkpoint_writer_destroy(writers[1]);
    rig_finish(&setup);
}

/* HDF5's exit handler runs when this program ends. */
static void a_size_limit_keeps_the_older_file(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(RAMPED_CHANNEL);
    save(flow, "a.h5");
    assert_ok(pf_simulation_step(flow, 1));
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){60000, limit.rlim_max}), 0);
    const pf_status status = pf_checkpoint_write(flow, "a.h5", NULL, 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_refused(status, PF_ERROR_WRITE, "ulimit -f");
    assert_int_equal(steps_in("a.h5"), 0);
    assert_refused(pf_checkpoint_write(flow, "none/a.h5", NULL, 0), PF_ERROR_WRITE, "none/a.h5");
    pf_simulation_destroy(flow);
}

static void no_lock_is_needed_and_a_viewer_does_no_harm(void **state)
{
    (void)state;
    assert_int_equal(setenv("HDF5_USE_FILE_LOCKING", "TRUE", 1), 0);
    pf_simulation *flow = start_flow(TINY_NEST);
    save(flow, "a.h5");
    pf_checkpoint *viewer = NULL;
    assert_ok(pf_checkpoint_open(&viewer, "a.h5"));
    assert_ok(pf_simulation_step(flow, 1));
    save(flow, "a.h5");
    assert_int_equal(steps_in("a.h5"), 1);
    assert_ok(pf_checkpoint_restore(viewer, flow));
    assert_int_equal(pf_simulation_steps(flow), 0);
    assert_int_equal(lock_calls, 0);
    pf_checkpoint_destroy(viewer);
    pf_simulation_destroy(flow);
}

static void the_populations_of_2048_cubed_are_laid_out(void **state)
{
    (void)state;
    pf_hdf5_outline outline = {.user_block = PF_SEAL_BYTES};
    (void)pf_hdf5_add_dataset(&outline, "/f",
                              PF_HDF5_ARRAY(PF_HDF5_FLOAT, 1 << 21, 19, 16, 16, 16));
    const size_t next = pf_hdf5_add_dataset(&outline, "/next", PF_HDF5_SCALAR(PF_HDF5_INT64));
    assert_ok(pf_hdf5_lay_out(&outline));
    assert_int_equal(outline.items.items[next].offset - outline.head_bytes, (uint64_t)19 * 4 << 33);
    pf_hdf5_outline_free(&outline);

    pf_hdf5_add_group(&outline, "/no/parent");
    assert_refused(pf_hdf5_lay_out(&outline), PF_ERROR_WRITE, "could not lay out /no/parent: ");
    pf_hdf5_outline_free(&outline);
}

static void only_a_sound_state_is_written(void **state)
{
    (void)state;
    rig setup = rig_create(SMALL_TUNNEL);
    pf_simulation *flow = setup.simulation;
    pf_checkpoint_writer *writers[2] = {NULL, NULL};
    assert_ok(pf_checkpoint_writer_create(&writers[1], flow));
    assert_refused(write_with(NULL, flow, "a.h5"), PF_ERROR_STATE, "no flow yet");
    assert_ok(pf_simulation_initialize(flow));
    assert_ok(pf_simulation_step(flow, 2));
    save(flow, "a.h5");
    assert_ok(pf_simulation_set_velocity_scale(flow, "x_min", RUINOUS_SCALE));
    assert_refused(pf_simulation_step(flow, 5), PF_ERROR_DIVERGED, "diverged");
    for (int way = 0; way < 2; way++)
        assert_refused(write_with(writers[way], flow, "a.h5"), PF_ERROR_DIVERGED, "diverged");

    /* A value that the next step would be the first to notice. The mock's memory is the host's. */
    assert_ok(try_restore(flow, "a.h5"));
    ((float *)pf_simulation_address(flow, 0, PF_ARRAY_BUFFER_0))[0] = INFINITY;
    for (int way = 0; way < 2; way++)
        assert_refused(write_with(writers[way], flow, "a.h5"), PF_ERROR_DIVERGED, "not finite");
    assert_ok(try_restore(flow, "a.h5"));
    assert_ok(pf_simulation_step(flow, 3));
    assert_string_equal(hash_of(flow).text, hash_on_cpu(SMALL_TUNNEL, 5).text);
    pf_checkpoint_writer_destroy(writers[1]);
    rig_finish(&setup);
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(TINY_FLOW);
    pf_simulation *other = start_flow(TINY_NEST);
    static const char *const names[] = {"", "..", "a/b", "a b", "\x1b", NULL};
    for (size_t k = 0; k < PF_COUNT_OF(names); k++)
        assert_refused(pf_checkpoint_write(flow, "a.h5", &(pf_attachment){names[k], "", 0}, 1),
                       PF_ERROR_ARGUMENT, "cannot be named");
    const pf_attachment twins[] = {{"a", "", 0}, {"a", "", 0}};
    assert_refused(pf_checkpoint_write(flow, "a.h5", twins, 2), PF_ERROR_ARGUMENT, "two attach");
    assert_refused(pf_checkpoint_write(flow, "a.h5", twins, 257), PF_ERROR_ARGUMENT, "limit");
    assert_refused(pf_checkpoint_write(flow, "a.h5", NULL, 1), PF_ERROR_ARGUMENT, "NULL");

    pf_checkpoint_writer *writer = NULL;
    assert_ok(pf_checkpoint_writer_create(&writer, flow));
    assert_refused(write_with(writer, other, "a.h5"), PF_ERROR_ARGUMENT, "another plan");
    assert_ok(pf_checkpoint_begin(writer, flow, "a.h5", NULL, 0));
    assert_refused(write_with(writer, flow, "b.h5"), PF_ERROR_STATE, "finish first");
    pf_simulation_destroy(other);
    pf_simulation_destroy(flow);
    pf_checkpoint_writer_destroy(writer);
    assert_int_equal(steps_in("a.h5"), 0);
}

static void the_preflight_counts_the_host_copy(void **state)
{
    (void)state;
    rig setup = rig_open(TINY_FLOW);
    assert_near((double)setup.plan->info.checkpoint_bytes, 8 * 6 * 9 * 4, 400);
    assert_ok(pf_checkpoint_preflight(setup.plan, setup.device));
    setup.plan->info.checkpoint_bytes = (uint64_t)1 << 50;
    assert_refused(pf_checkpoint_preflight(setup.plan, setup.device), PF_ERROR_HOST_MEMORY,
                   "host copy");
    rig_finish(&setup);
}

/* ---- Reading ---- */

static void assert_damaged(pf_simulation *flow, file_image image)
{
    write_image("bad.h5", image);
    assert_refused(try_restore(flow, "bad.h5"), PF_ERROR_DAMAGED, "bad.h5 is damaged");
}

static void any_flipped_bit_or_cut_is_damage(void **state)
{
    (void)state;
    rig setup = rig_start(TINY_NEST);
    assert_ok(pf_simulation_step(setup.simulation, 3));
    assert_ok(pf_checkpoint_write(setup.simulation, "a.h5", &(pf_attachment){"a", "bytes", 5}, 1));
    const int64_t calls = pf_mock_log_size(setup.mock);
    const file_image image = image_of("a.h5");
    uint64_t seed = 1;
    for (size_t at = 0; at < image.size; at += at < 64 ? 1 : 1 + (size_t)draw(&seed, 60)) {
        const unsigned char bit = (unsigned char)(1 << draw(&seed, 8));
        image.bytes[at] ^= bit;
        assert_damaged(setup.simulation, image);
        image.bytes[at] ^= bit;
    }
    for (size_t size = 0; size < image.size; size += 511)
        assert_damaged(setup.simulation, (file_image){image.bytes, size});
    assert_damaged(setup.simulation, (file_image){image.bytes, image.size - 1});
    assert_damaged(setup.simulation, (file_image){image.bytes, image.size + 1});
    assert_damaged(setup.simulation, (file_image){image.bytes + 512, image.size - 512}); /* HDF5 */
    assert_int_equal(pf_mock_log_size(setup.mock), calls);
    assert_int_equal(pf_simulation_steps(setup.simulation), 3);
    test_free(image.bytes);
    rig_finish(&setup);
}

static void other_failures_are_not_damage(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(TINY_NEST);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_refused(try_restore(flow, "none.h5"), PF_ERROR_CASE, "No such file");
    assert_refused(try_restore(flow, "."), PF_ERROR_CASE, "a directory");
    assert_refused(try_restore(flow, "pipe"), PF_ERROR_CASE, "no plain file");

    char newer[PF_SEAL_BYTES];
    assert_ok(pf_seal_write(&(pf_seal){.format = 2}, newer));
    write_image("newer.h5", (file_image){(unsigned char *)newer, sizeof newer});
    assert_refused(try_restore(flow, "newer.h5"), PF_ERROR_FORMAT, "newer.h5 has format 2");
    pf_simulation_destroy(flow);
}

static void a_file_cut_after_its_check_leaves_no_flow(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(TINY_NEST);
    assert_ok(pf_simulation_step(flow, 3));
    save(flow, "a.h5");
    pf_checkpoint *checkpoint = NULL;
    assert_ok(pf_checkpoint_open(&checkpoint, "a.h5"));
    assert_ok(pf_checkpoint_verify(checkpoint));
    const uint64_t fine = pf_checkpoint_entry(checkpoint, "/level_1/populations")->offset;
    assert_int_equal(truncate("a.h5", (off_t)fine), 0);
    assert_refused(pf_checkpoint_restore(checkpoint, flow), PF_ERROR_DAMAGED, "it ends before");
    assert_int_equal(pf_simulation_state(flow), PF_STATE_CREATED);
    assert_int_equal(pf_simulation_steps(flow), 0);
    pf_checkpoint_destroy(checkpoint);
    pf_simulation_destroy(flow);
}

/* Changes one entry or its dataset, and makes the checksums right again. */
static void forge(file_image image, pf_entries *entries, uint64_t *seed)
{
    static const uint32_t odd[] = {0, 1, 2, 4, 8, 9, 19, 64, 4096, INT32_MAX, UINT32_MAX};
    const uint32_t value = odd[draw(seed, PF_COUNT_OF(odd))];
    const size_t index = 1 + (size_t)draw(seed, (int)entries->count - 2);
    pf_entry *entry = &entries->items[index];
    const int kind = draw(seed, 10);
    if (kind == 0) {
        entry->components = value % 10000;
    } else if (kind == 1) {
        entry->value_size = value % 10;
    } else if (kind == 2) {
        entry->path.text[draw(seed, (int)strlen(entry->path.text))] = "01/x"[draw(seed, 4)];
    } else if (kind == 3 && entry->bytes >= 4) {
        entry->bytes -= 4;
        entry[1].offset -= 4;
        entry[1].bytes += 4;
    } else if (strcmp(entry->path.text, "/case") == 0) {
        for (uint64_t i = 0; i < entry->bytes; i++)
            if (strchr("12345678", image.bytes[entry->offset + i]) && draw(seed, 8) == 0)
                image.bytes[entry->offset + i] = (unsigned char)('0' + draw(seed, 10));
    } else if (entry->bytes >= 4) {
        memcpy(image.bytes + entry->offset + 4 * (size_t)draw(seed, (int)entry->bytes / 4), &value,
               4);
    }
    for (size_t k = index; k <= index + 1; k++) {
        pf_digest digest;
        assert_ok(
            pf_sha256(image.bytes + entries->items[k].offset, entries->items[k].bytes, &digest));
        if (entries->items[k].components == 0)
            pf_digest_to_hex(&digest, entries->items[k].digest);
    }
    char *contents = NULL;
    assert_ok(pf_contents_write(entries, &contents));
    memcpy(image.bytes + image.size - strlen(contents), contents, strlen(contents));
    pf_free(contents);
}

static void forged_files_never_crash(void **state)
{
    (void)state;
    pf_simulation *same = start_flow(TINY_NEST);
    pf_simulation *coarse = start_flow(TINY_FLOW);
    assert_ok(pf_simulation_step(same, 3));
    save(same, "a.h5");
    pf_checkpoint *sound = NULL;
    assert_ok(pf_checkpoint_open(&sound, "a.h5"));
    int outcomes[PF_ERROR_MISMATCH + 1] = {0};
    for (uint64_t round = 1, seed = 1; round <= 600; round++) {
        const file_image image = image_of("a.h5");
        pf_entries entries = {0};
        assert_ok(PF_EXTEND(&entries, &sound->entries));
        forge(image, &entries, &seed);
        write_image("forged.h5", image);
        pf_simulation *flow = round % 2 ? same : coarse;
        const pf_status status = (round % 2 ? try_restore : try_remap)(flow, "forged.h5");
        assert_true(status == PF_OK || status >= PF_ERROR_DAMAGED);
        outcomes[status]++;
        if (status == PF_OK)
            (void)pf_simulation_step(flow, 1);
        pf_free(entries.items);
        test_free(image.bytes);
    }
    assert_true(outcomes[PF_OK] > 0 && outcomes[PF_ERROR_DAMAGED] > 0);
    assert_true(outcomes[PF_ERROR_FORMAT] > 0 && outcomes[PF_ERROR_MISMATCH] > 0);
    pf_checkpoint_destroy(sound);
    pf_simulation_destroy(coarse);
    pf_simulation_destroy(same);
}

/* The sweep's own scenarios have one plan each, and a remap needs two. */
static void a_remap_survives_each_fault(void **state)
{
    (void)state;
    pf_simulation *flow = start_flow(TINY_FLOW);
    assert_ok(pf_simulation_step(flow, 3));
    save(flow, "a.h5");
    pf_simulation_destroy(flow);
    pf_checkpoint *checkpoint = NULL;
    assert_ok(pf_checkpoint_open(&checkpoint, "a.h5"));
    assert_ok(pf_checkpoint_verify(checkpoint));
    for (int on_host = 0; on_host < 2; on_host++) {
        int64_t nth = 0;
        for (pf_status status = PF_ERROR_STATE; status != PF_OK;) {
            rig setup = rig_create(TINY_NEST);
            assert_ok(on_host ? pf_mock_fail_host_allocation(++nth, PF_MOCK_ONCE)
                              : pf_mock_fail_call(setup.mock, NULL, ++nth, PF_MOCK_UNKNOWN_ERROR,
                                                  PF_MOCK_ONCE));
            status = pf_checkpoint_remap(checkpoint, setup.simulation, PF_TIME_CONTINUES);
            pf_mock_clear_host_fault();
            pf_mock_clear_faults(setup.mock);
            const pf_state left = on_host ? PF_STATE_CREATED : PF_STATE_FAILED;
            assert_int_equal(pf_simulation_state(setup.simulation),
                             status == PF_OK ? PF_STATE_READY : left);
            rig_finish(&setup);
        }
        assert_true(nth > 20);
    }
    pf_checkpoint_destroy(checkpoint);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(no_lock_is_needed_and_a_viewer_does_no_harm),
                                       scratch_test(each_file_operation_fails_in_turn),
                                       scratch_test(a_size_limit_keeps_the_older_file),
                                       scratch_test(the_populations_of_2048_cubed_are_laid_out),
                                       scratch_test(only_a_sound_state_is_written),
                                       scratch_test(bad_arguments_are_refused),
                                       scratch_test(the_preflight_counts_the_host_copy),
                                       scratch_test(any_flipped_bit_or_cut_is_damage),
                                       scratch_test(other_failures_are_not_damage),
                                       scratch_test(a_file_cut_after_its_check_leaves_no_flow),
                                       scratch_test(forged_files_never_crash),
                                       scratch_test(a_remap_survives_each_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
