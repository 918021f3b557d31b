/* A case file reads the same however it was saved, or the message names the cause. */
#include "tests/support/command.h"
#include "tests/support/specs.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *start; /* a byte-order mark */
    int width;         /* bytes in a character */
    bool big_endian;
    const char *line_end;
} file_form;

static void put_character(FILE *file, const file_form *form, char letter)
{
    for (int i = 0; i < form->width; i++)
        fputc(i == (form->big_endian ? form->width - 1 : 0) ? letter : 0, file);
}

static pf_status save_and_load(pf_case **loaded, file_form form, const char *text)
{
    FILE *file = fopen("saved.yaml", "wb");
    assert_non_null(file);
    fputs(form.start, file);
    for (; *text != '\0'; text++) {
        if (*text != '\n')
            put_character(file, &form, *text);
        for (const char *end = form.line_end; *text == '\n' && *end != '\0'; end++)
            put_character(file, &form, *end);
    }
    assert_int_equal(fclose(file), 0);
    return pf_case_load(loaded, "saved.yaml");
}

static const file_form forms[] = {{"", 1, false, "\n"},
                                  {"", 1, false, "\r\n"},
                                  {"", 1, false, "\r"},
                                  {"", 1, false, " \t\n\n"},
                                  {"\xef\xbb\xbf", 1, false, "\r\n"},
                                  {"\xff\xfe", 2, false, "\r\n"},
                                  {"\xfe\xff", 2, true, "\n"}};

static void encodings_and_line_ends_change_nothing(void **state)
{
    (void)state;
    char upper[2048] = "";
    for (size_t i = 0; full_case[i] != '\0'; i++)
        upper[i] = (char)toupper(full_case[i]);
    /* Names keep their case. */
    for (char *name = strstr(upper, "CYLINDER"); name; name = strstr(name, "CYLINDER"))
        memcpy(name, "cylinder", sizeof "cylinder" - 1);
    memcpy(strstr(upper, "FRONT"), "front", sizeof "front" - 1);

    pf_spec *expected = spec_of_text(full_case);
    for (size_t i = 0; i < 2 * PF_COUNT_OF(forms); i++) {
        pf_case *loaded = NULL;
        assert_ok(save_and_load(&loaded, forms[i / 2], i % 2 ? upper : full_case));
        pf_spec *spec = spec_of_case(loaded);
        assert_same_spec(spec, expected);
        assert_string_equal(spec->name, "saved.yaml");
        pf_spec_destroy(spec);
    }
    pf_spec_destroy(expected);
}

static void json_and_document_markers_change_nothing(void **state)
{
    (void)state;
    const char *const texts[] = {
        "%YAML 1.1\n---\n" SPEC_2D "...\n", "---\n" SPEC_2D "---\n# nothing more\n",
        "{\n\t\"domain\":{\"size\":[4,2],\"cell\":0.1},\n\t\"fluid\":{\"viscosity\":1e-2},\n"
        "\t\"reference\":{\"speed\":0.5,\"length\":2},\"bodies\":null\n}",
        "domain:\n  size: !!python/tuple\n  - 4\n  - &two 2\n  cell:\t!!float 0.1\n"
        "fluid: {viscosity: 0.01,}\nreference: {speed: 0.5, length: *two}"};
    pf_spec *expected = spec_of_text(SPEC_2D);
    for (size_t i = 0; i < PF_COUNT_OF(texts); i++) {
        pf_spec *spec = spec_of_text(texts[i]);
        assert_same_spec(spec, expected);
        pf_spec_destroy(spec);
    }
    pf_spec_destroy(expected);
}

static void numbers_read_in_every_spelling(void **state)
{
    (void)state;
    const struct {
        const char *text;
        double value;
    } cases[] = {{"1e-3", 1e-3},
                 {"1E-3", 1e-3},
                 {"1.0d-3", 1e-3},
                 {"1.D+03", 1e3},
                 {".5", 0.5},
                 {"+1", 1},
                 {"1.", 1},
                 {"010", 10},
                 {"1_000", 1000},
                 {"'0.25'", 0.25},
                 {"\" -2 \"", -2},
                 {"\xe2\x88\x92"
                  "1e\xe2\x88\x92"
                  "2",
                  -0.01}};
    for (size_t i = 0; i < PF_COUNT_OF(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 "units: lattice\ndomain: {size: [4, 4]}\ninitial: {pressure: %s}\n"
                 "fluid: {viscosity: 1, acceleration: [%s, 0]}",
                 cases[i].text, cases[i].text);
        pf_spec *spec = spec_of_text(text);
        assert_near(spec->acceleration[0], cases[i].value, 0);
        assert_near(spec->initial_pressure.code->number, cases[i].value, 0);
        pf_spec_destroy(spec);
    }
}

static void bad_syntax_is_placed_and_explained(void **state)
{
    (void)state;
    const bad_case cases[] = {
        {"", "t.yaml:1:1: ", "the case is empty"},
        {"# only a comment\n", "1:1: ", "the case is empty"},
        {"x,y\n1,2\n", "1:1: ", "where keys with values should be"},
        {"fluid:\n\tdensity: 1", "2:1: ", "no tab here"},
        {"fluid:\n  density: 1\n\tviscosity: 1", "3:1: ", "no tab here"},
        {"units:\xc2\xa0SI\n" SPEC_2D, "2:7: ", "line 1 has a no-break space"},
        {"```yaml\n" SPEC_2D "```", "1:1: ", "Markdown fence"},
        {"domain: {size: [1, 2}\n", "1:21: ", "close the ["},
        {"domain: {cell: 1\nfluid: {density: 1}", "2:6: ", "from line 1; close the {"},
        {"fluid:\n  density: 1\n    viscosity: 1", "3:14: ", "line the key up"},
        {"initial: {pressure: \"x}\n", "2:1: ", "close the quotes"},
        {SPEC_2D "---\n" SPEC_2D, "5:1: ", "a second YAML document"},
        {"fluid: {density: {{ rho }}}", "1:19: ", "where a key should"},
        {"fluid: !include water.yaml", "1:8: ", "the tag \"!include\""},
        {"fluid: *water", "1:8: ", "no anchor \"water\""},
        {"bodies: &all [*all]", "1:15: ", "inside its own anchor"},
        {"faces: {x_min: &a {type: slip}, x_max: {<<: *a}}", "1:41: ", "merge keys"},
        {"units: \"SI\\0\"", "1:8: ", "U+0000"},
        {"units: SI\n# \x1b", "2:3: ", "U+001B"},
        {"units: SI\n# \xc3\xa9 m\xb2/s", "2:6: ", "save it as UTF-8"}};
    assert_bad_cases(cases, PF_COUNT_OF(cases));
}

static void files_that_hold_no_case_are_named(void **state)
{
    (void)state;
    pf_case *loaded = NULL;
    assert_refused(pf_case_load(&loaded, "."), PF_ERROR_CASE, ".: this is a directory");
    assert_refused(pf_case_load(&loaded, "no\x1b.yaml"), PF_ERROR_CASE,
                   "no\\u001b.yaml: cannot read the case file: No such file");
    assert_refused(save_and_load(&loaded, (file_form){"\x89PNG", 4, true, "\n"}, "pixels"),
                   PF_ERROR_CASE, "binary");
    assert_refused(save_and_load(&loaded, forms[0], ""), PF_ERROR_CASE,
                   "saved.yaml:1:1: the case is empty");
    assert_refused(save_and_load(&loaded, (file_form){"", 2, false, "\n"}, full_case),
                   PF_ERROR_CASE, "UTF-16 without a byte-order mark");
    assert_refused(save_and_load(&loaded, forms[5], "units: SI\n\n \x01"), PF_ERROR_CASE,
                   "saved.yaml:3:2: ");
    assert_null(loaded);
}

static void damaged_cases_are_read_or_refused_with_a_place(void **state)
{
    (void)state;
    static const char letters[] = "{}[],:-#&*!\"' \n\t019e.(x^\xc3";
    unsigned short seed[3] = {3, 1, 4};
    const size_t length = strlen(full_case);
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        char text[2048];
        memcpy(text, full_case, length + 1);
        for (int change = 0; change <= round % 3; change++)
            text[(size_t)nrand48(seed) % length] = letters[(size_t)nrand48(seed) % sizeof letters];
        pf_spec *spec = NULL;
        const pf_status status = try_spec(&spec, text);
        if (status != PF_OK)
            assert_refused(status, PF_ERROR_CASE, "t.yaml:");
        accepted += status == PF_OK;
        pf_spec_destroy(spec);
    }
    assert_in_range(accepted, 10, 2500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(encodings_and_line_ends_change_nothing),
        cmocka_unit_test(json_and_document_markers_change_nothing),
        cmocka_unit_test(numbers_read_in_every_spelling),
        cmocka_unit_test(bad_syntax_is_placed_and_explained),
        scratch_test(files_that_hold_no_case_are_named),
        cmocka_unit_test(damaged_cases_are_read_or_refused_with_a_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
