/* The largest cases are read, and anything past a limit is refused. */
#include "tests/support/command.h"
#include "tests/support/specs.h"

#include <stdio.h>

static char text[10 << 20];

/* Writes `count` copies of `item`, with the copy's number in place of each '@'. Returns the end. */
static char *repeat(char *end, const char *item, int count)
{
    for (int i = 0; i < count; i++)
        for (const char *letter = item; *letter != '\0'; letter++)
            end += *letter == '@' ? sprintf(end, "%d", i) : sprintf(end, "%c", *letter);
    return end;
}

static void assert_text_refused(const char *cause)
{
    assert_bad_cases(&(const bad_case){text, "t.yaml:", cause}, 1);
}

static void the_longest_lists_are_read(void **state)
{
    (void)state;
    char *end = stpcpy(text, SPEC_2D "bodies:\n");
    end = repeat(end, "- {name: b@, shape: circle, center: &c@ [1, 1], radius: 0.1}\n", 4096);
    end = repeat(stpcpy(end, "refine:\n"), "- {level: 1, around: b@, distance: 0.1}\n", 4096);
    end = repeat(stpcpy(end, "probes:\n"), "- {at: *c@}\n", 4096);
    pf_case *description = NULL;
    assert_ok(pf_case_parse(&description, text, "t.yaml"));
    assert_refused(pf_case_add_probe(description, "p", (const double[]){1, 1}), PF_ERROR_CASE,
                   "limit of 4096");
    pf_spec *spec = spec_of_case(description);
    assert_true(spec->body_count == 4096 && spec->probe_count == 4096);
    for (int i = 0; i < 4096; i++)
        assert_int_equal(spec->patches[i].around, i);
    pf_spec_destroy(spec);

    repeat(end, "- {at: [1, 1]}\n", 1);
    assert_text_refused("probes: 4097 items are more than the limit of 4096");
}

static void large_files_are_refused(void **state)
{
    (void)state;
    const size_t limit = 8 << 20;
    const size_t start = (size_t)(stpcpy(text, SPEC_2D) - text);
    memset(text + start, '#', limit - start);
    text[limit] = '\0';
    pf_spec_destroy(spec_of_text(text));
    repeat(text + limit, "#", 1);
    write_text("large.yaml", text);
    pf_case *loaded = NULL;
    assert_refused(pf_case_load(&loaded, "large.yaml"), PF_ERROR_CASE, "limit of 8 MiB");
}

static void large_structures_are_refused(void **state)
{
    (void)state;
    repeat(text, "[", 100000);
    assert_text_refused("deeper than the limit of 16");
    repeat(text, "- ", 100000);
    assert_text_refused("deeper than the limit of 16");
    repeat(text, "- 1\n", 500000);
    assert_text_refused("limit of 500000 values");
    repeat(text, "- &a@ 1\n", 16385);
    assert_text_refused("limit of 16384 anchors");
    repeat(text, "key@: 1\n", 100000);
    assert_text_refused("unknown key \"key0\"");
    repeat(repeat(text, "%TAG !t@! x\n", 100000), "---\n", 1);
    assert_text_refused("too many %TAG directives");
    repeat(stpcpy(text, "probes:\n- name: "), "n", 256);
    assert_text_refused("limit of 255 bytes");
    repeat(stpcpy(text, "time:\n  end: "), "1", 100000);
    assert_text_refused("111...\" is not a number");
}

static void aliases_count_at_their_full_size(void **state)
{
    (void)state;
    char *end = stpcpy(text, "- &a [1]\n");
    repeat(end, "- &b [*a, *a, *a, *a, *a, *a, *a, *a]\n- &a [*b, *b, *b, *b, *b, *b, *b, *b]\n",
           6);
    assert_text_refused("aliases expanded");
    repeat(repeat(stpcpy(text, "- &a "), "x", 100000), "\n- *a", 100);
    assert_text_refused("aliases expanded");
    repeat(stpcpy(text, "- &a [1]\n"), "- &b [*a]\n- &a [*b]\n", 10);
    assert_text_refused("deeper than the limit of 16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_longest_lists_are_read),
                                       scratch_test(large_files_are_refused),
                                       cmocka_unit_test(large_structures_are_refused),
                                       cmocka_unit_test(aliases_count_at_their_full_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
