#include "runtime/base/duration.h"

#include "runtime/base/memory.h"
#include "runtime/base/modes.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* The rest of the text after a plain decimal number, or NULL. */
static const char *scan_number(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    const size_t length = (size_t)(end - text);
    const bool plain = isdigit((unsigned char)*text) || *text == '.';
    return plain && length > 0 && strspn(text, "0123456789.eE+-") >= length ? end : NULL;
}

/* Any start of a unit's plural names it, and so does a short form. Zero for no unit. */
static double unit_of(const char *word, size_t length)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"seconds", 1},  {"secs", 1},   {"minutes", MINUTE}, {"mins", MINUTE},
                 {"hours", HOUR}, {"hrs", HOUR}, {"days", DAY}};
    for (size_t k = 0; k < PF_COUNT_OF(units) && length > 0; k++)
        if (strncasecmp(word, units[k].name, length) == 0)
            return units[k].seconds;
    return 0;
}

static bool parse_units(const char *text, double *seconds)
{
    const char *next = text;
    do {
        double value = 0;
        const char *word = scan_number(next, &value);
        if (!word)
            return false;
        word = skip_blanks(word);
        size_t length = 0;
        while (isalpha((unsigned char)word[length]))
            length++;
        const double unit = next == text && *word == '\0' ? 1 : unit_of(word, length);
        if (unit == 0)
            return false;
        *seconds += value * unit;
        next = skip_blanks(word + length);
    } while (*next != '\0');
    return true;
}

static bool parse_clock(const char *text, double *seconds)
{
    double days = 0;
    const char *next = scan_number(text, &days);
    const bool has_days = next && *next == '-';
    next = has_days ? next + 1 : text;
    double parts[3] = {0};
    int count = 0;
    do
        next = scan_number(next + (count > 0), &parts[count]);
    while (++count < 3 && next && *next == ':');
    if (!next || *skip_blanks(next) != '\0' || (!has_days && count == 1))
        return false;
    *seconds = parts[0] * HOUR + parts[1] * MINUTE + parts[2];
    if (has_days)
        *seconds += days * DAY;
    else if (count == 2)
        *seconds /= MINUTE;
    return true;
}

bool pf_parse_duration(const char *text, double *seconds)
{
    const pf_modes caller = pf_modes_enter();
    text = skip_blanks(text);
    *seconds = 0;
    const bool read =
        (parse_clock(text, seconds) || parse_units(text, seconds)) && isfinite(*seconds);
    pf_modes_leave(&caller);
    return read;
}
