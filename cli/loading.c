#include "cli/loading.h"

#include "cli/console.h"

#include <stdlib.h>
#include <string.h>

static int apply_setting(pf_case *description, const char *setting)
{
    const char *equals = strchr(setting, '=');
    if (equals == NULL || equals == setting || equals[1] == '\0')
        return EXIT_FAIL(EXIT_BAD_INPUT,
                         "--set %s: expected KEY=VALUE, such as fluid.viscosity=1e-3; the value "
                         "null removes a key",
                         setting);
    char *key = strndup(setting, (size_t)(equals - setting));
    if (key == NULL)
        return EXIT_OUT_OF_MEMORY();
    const pf_status status = pf_case_set(description, key, equals + 1);
    free(key);
    if (status == PF_ERROR_CASE || status == PF_ERROR_ARGUMENT)
        return EXIT_FAIL(EXIT_BAD_INPUT, "--set %s: %s", setting, pf_last_error());
    return exit_code_of(status);
}

int apply_settings(pf_case *description, const word_list *settings)
{
    for (int index = 0; index < settings->count; index++)
        EXIT_TRY(apply_setting(description, settings->words[index]));
    return EXIT_DONE;
}

int load_case(pf_case **loaded, const char *path, const word_list *settings)
{
    int code = exit_code_of(pf_case_load(loaded, path));
    if (code == EXIT_DONE)
        code = apply_settings(*loaded, settings);
    if (code != EXIT_DONE) {
        pf_case_destroy(*loaded);
        *loaded = NULL;
    }
    return code;
}

int load_plan(pf_plan **created, const char *path, const word_list *settings)
{
    pf_case *description = NULL;
    *created = NULL;
    EXIT_TRY(load_case(&description, path, settings));
    const int code = exit_code_of(pf_plan_create(created, description));
    pf_case_destroy(description);
    return code;
}
