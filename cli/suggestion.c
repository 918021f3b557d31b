#include "cli/suggestion.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 48, MOST_EDITS = 2, SHORTEST_PREFIX = 3 };

/* Levenshtein's distance, ignoring letter case. `known` has at most LONGEST_WORD letters. */
static int edit_distance(const char *typed, const char *known, int length)
{
    int row[LONGEST_WORD + 1] = {0};
    for (int column = 0; column <= length; column++)
        row[column] = column;
    for (; *typed != '\0'; typed++) {
        int diagonal = row[0]++;
        for (int column = 1; column <= length; column++) {
            const int replaced = diagonal + (tolower((unsigned char)*typed) != known[column - 1]);
            diagonal = row[column];
            row[column] = MIN(replaced, MIN(row[column - 1], row[column]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(suggestion *nearest, const char *known)
{
    const char *typed = nearest->typed + strspn(nearest->typed, "-");
    const char *letters = known + strspn(known, "-");
    const size_t length = strnlen(letters, LONGEST_WORD);
    const size_t shared = MIN(strlen(typed), length);
    int distance = edit_distance(typed, letters, (int)length);
    if (shared >= SHORTEST_PREFIX && strncmp(typed, letters, shared) == 0)
        distance = MIN(distance, MOST_EDITS);
    if (distance <= MOST_EDITS && (nearest->best == NULL || distance < nearest->distance)) {
        nearest->best = known;
        nearest->distance = distance;
    }
}
