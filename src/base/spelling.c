#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

enum { MAX_LENGTH = 48, MAX_DISTANCE = 2 };

/* Insertions, deletions, replacements and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, MAX_LENGTH), columns = MIN(strcspn(b, " "), MAX_LENGTH);
    size_t cost[MAX_LENGTH + 1][MAX_LENGTH + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + differ, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void spelling_consider(struct spelling *spelling, const char *candidate)
{
    size_t distance = edit_distance(spelling->typed, candidate);

    if (distance > MIN((strlen(spelling->typed) + 2) / 3, MAX_DISTANCE))
        return;
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = candidate;
        spelling->distance = distance;
    }
}

struct error *spelling_suggest(const struct spelling *spelling, struct error *error,
                               const char *prefix)
{
    if (!spelling->nearest)
        return error;
    return error_suggest(error, "did you mean '%s%.*s'?", prefix,
                         (int)strcspn(spelling->nearest, " "), spelling->nearest);
}
