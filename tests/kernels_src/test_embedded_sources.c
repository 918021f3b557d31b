/* The kernel sources in the library are the files in the checkout. */
#include <stdio.h>

#include "kernels_src/sources.h"
#include "tests/support/check.h"

static void assert_file_holds(const char *name, const char *text)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", PF_SOURCE_DIR, name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (; *text; text++)
        assert_int_equal(fgetc(file), (unsigned char)*text);
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
}

static void each_text_equals_its_file(void **state)
{
    (void)state;
    for (int index = 0; index < pf_source_count; index++)
        assert_file_holds(pf_source_names[index], pf_source_texts[index]);
}

static void names_are_spelled_as_includes(void **state)
{
    (void)state;
    int found = 0;
    for (int index = 0; index < pf_source_count; index++)
        found += strcmp(pf_source_names[index], "kernels_src/dialect.h") == 0;
    assert_int_equal(found, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_text_equals_its_file),
        cmocka_unit_test(names_are_spelled_as_includes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
