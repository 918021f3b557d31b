#include "cli/subject.h"

#include "cli/console.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool takes_value(const option *options, const char *word)
{
    for (const option *entry = options; entry->name != NULL; entry++)
        if (entry->value != NULL && strcmp(entry->name, word) == 0)
            return true;
    return false;
}

bool subject_is_named(const char *subject, const option *options, int argc, char **argv)
{
    for (int index = 1; index < argc; index += takes_value(options, argv[index]) ? 2 : 1)
        if (strcasecmp(argv[index], subject) == 0)
            return true;
    return false;
}

int option_whole_number(const char *name, const char *text, int64_t least, int64_t most,
                        int64_t *value)
{
    const bool is_power = strncmp(text, "2^", 2) == 0;
    const char *digits = is_power ? text + 2 : text;
    const size_t length = strspn(digits, "0123456789");
    *value = strtoll(digits, NULL, 10); /* too many digits give the largest */
    if (is_power)
        *value = *value >= 0 && *value < 63 ? INT64_C(1) << *value : INT64_MAX;
    if (length == 0 || digits[length] != '\0' || *value < least || *value > most)
        return EXIT_FAIL(EXIT_BAD_INPUT, "%s %s: expected a whole number from %lld to %lld", name,
                         text, (long long)least, (long long)most);
    return EXIT_DONE;
}
