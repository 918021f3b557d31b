/* Holds docs/case-files.md to the table of keys. */
#include "engine/case/schema.h"
#include "tests/support/command.h"
#include "tests/support/specs.h"

static const char manual_path[] = PF_SOURCE_DIR "/docs/case-files.md";

static void assert_named(const char *manual, const char *word)
{
    if (!strstr(manual, pf_phrase_of("%s`", word).text))
        fail_msg("the manual does not name %s", word);
}

static void assert_described(const char *manual, const pf_key *key)
{
    if (key->name)
        assert_named(manual, key->name);
    for (const char *const *word = key->words; word && *word; word++)
        assert_named(manual, *word);
    if (key->type == PF_VALUE_LIST)
        assert_described(manual, key->inner);
    for (const pf_key *inner = key->inner; key->type == PF_VALUE_MAP && inner->name; inner++)
        assert_described(manual, inner);
}

static void the_manual_names_every_key_and_word(void **state)
{
    (void)state;
    assert_described(text_of_file(manual_path), &pf_case_key);
}

static void the_manuals_example_is_a_case_without_warnings(void **state)
{
    (void)state;
    const char *start = strstr(text_of_file(manual_path), "```yaml\n") + strlen("```yaml\n");
    char *example = NULL;
    assert_ok(pf_format(&example, "%.*s", (int)strcspn(start, "`"), start));
    pf_spec *spec = spec_of_text(example);
    assert_true(spec->levels == 3 && spec->warning_count == 0);
    pf_spec_destroy(spec);
    pf_free(example);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_manual_names_every_key_and_word),
        scratch_test(the_manuals_example_is_a_case_without_warnings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
