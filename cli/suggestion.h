/* "Did you mean": the known word nearest to a mistyped one. */
#ifndef PF_CLI_SUGGESTION_H
#define PF_CLI_SUGGESTION_H

/* Start as {.typed = word}, offer each known word, then read `best`. */
typedef struct {
    const char *typed;
    const char *best; /* NULL while no word is near enough */
    int distance;
} suggestion;

void suggestion_offer(suggestion *nearest, const char *known);

#endif
