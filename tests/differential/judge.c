/* Compares the tracers' logs of one script, and shows the differences that are not known.
 *
 *     judge MODE EXAMPLES DIRECTORY [KNOWN]...
 *
 * DIRECTORY holds a line for each call in `labels`, `trace`, `strace` and, for 32 bits, `older`.
 * EXAMPLES is how many to show for each case; with `names`, it shows only the names that we lack.
 */
#include "known.h"

#include "base/dict.h"

#include <ctype.h>
#include <err.h>

enum { CONTEXT_BEFORE = 110, CONTEXT_AFTER = 130, MAX_ALIGNED_CELLS = 1 << 24 };

enum log { LABELS, TRACE, STRACE, OLDER, LOG_COUNT };

struct difference {
    char *lines[LOG_COUNT];
    size_t at; /* where the lines part */
};

struct judge {
    const char *mode;
    size_t examples;
    bool names_only;
    struct dict names; /* already shown */
    rule_list rules;
    VECTOR(struct difference) differences; /* in the current case */
    size_t total;
};

struct item {
    const char *text;
    size_t length;
};

typedef VECTOR(struct item) item_list;

/* Arguments, fields and elements, each with the punctuation before it. */
static item_list split(const char *line)
{
    item_list items = {0};

    while (*line) {
        size_t length = 1 + strcspn(line + 1, ",{}[]()");
        vector_push(&items, (struct item){line, length});
        line += length;
    }
    vector_push(&items, (struct item){"", 0});
    return items;
}

static bool same_item(struct item a, struct item b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* Marks those of our items that are in a longest common subsequence with the other line, and those
 * before which that line has nothing more. */
static void confirm(const item_list *ours, const char *line, bool *items, bool *gaps)
{
    item_list theirs = split(line);
    size_t width = theirs.count + 1, cells = (ours->count + 1) * width;
    auto_free uint16_t *common = cells <= MAX_ALIGNED_CELLS ? xcalloc(cells, sizeof *common) : NULL;

    for (size_t i = ours->count; common && i-- > 0;)
        for (size_t j = theirs.count; j-- > 0;)
            common[i * width + j] =
                same_item(ours->items[i], theirs.items[j])
                    ? common[(i + 1) * width + j + 1] + 1
                    : MAX(common[(i + 1) * width + j], common[i * width + j + 1]);

    size_t extra = 0, missing = 0;
    for (size_t i = 0, j = 0; common && i < ours->count && j < theirs.count;) {
        if (same_item(ours->items[i], theirs.items[j])) {
            items[i] = true;
            gaps[i++] |= extra <= missing;
            extra = missing = 0;
            j++;
        } else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) {
            missing++;
            i++;
        } else {
            extra++;
            j++;
        }
    }
    vector_free(&theirs);
}

/* One oracle misdecodes i386 structures and the other lacks recent names, so each item of a 32-bit
 * line may agree with either. Returns where the first one that does not begins, or NULL. */
static const char *first_unconfirmed(char *const lines[LOG_COUNT])
{
    item_list ours = split(lines[TRACE]);
    auto_free bool *items = xcalloc(ours.count, sizeof *items);
    auto_free bool *gaps = xcalloc(ours.count, sizeof *gaps);
    const char *first = NULL;

    confirm(&ours, lines[STRACE], items, gaps);
    confirm(&ours, lines[OLDER], items, gaps);
    for (size_t i = 0; !first && i < ours.count; i++)
        if (!items[i] || !gaps[i])
            first = ours.items[i].text;
    vector_free(&ours);
    return first;
}

static size_t common_prefix(const char *a, const char *b)
{
    size_t length = 0;

    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static void squeeze_padding(char *line)
{
    for (char *padding = line; padding && (padding = strstr(padding, ")  ")); padding++) {
        char *end = padding + 1 + strspn(padding + 1, " ");
        if (*end == '=')
            memmove(padding + 2, end, strlen(end) + 1);
    }
}

/* The padding before the result goes too if the lines may differ in length and still agree. */
static void rewrite(const struct judge *judge, char *const lines[LOG_COUNT],
                    char *rewritten[LOG_COUNT])
{
    char *ours = rules_rewrite(&judge->rules, lines[LABELS], lines[TRACE]);
    char *theirs = rules_rewrite(&judge->rules, lines[LABELS], lines[STRACE]);
    char *older = lines[OLDER] ? rules_rewrite(&judge->rules, lines[LABELS], lines[OLDER]) : NULL;

    if (older || strcmp(ours, lines[TRACE]) != 0 || strcmp(theirs, lines[STRACE]) != 0) {
        squeeze_padding(ours);
        squeeze_padding(theirs);
        squeeze_padding(older);
    }
    rewritten[LABELS] = xstrdup(lines[LABELS]);
    rewritten[TRACE] = ours;
    rewritten[STRACE] = theirs;
    rewritten[OLDER] = older;
}

static void free_difference(struct difference *difference)
{
    for (enum log log = 0; log < LOG_COUNT; log++)
        free(difference->lines[log]);
}

static bool settles(const struct judge *judge, char *const lines[LOG_COUNT], enum log oracle)
{
    return strcmp(lines[TRACE], lines[oracle]) == 0 ||
           rules_excuse(&judge->rules, RULE_IF_STRACE, lines[LABELS], lines[oracle]);
}

static void judge_call(struct judge *judge, char *const lines[LOG_COUNT])
{
    if (settles(judge, lines, STRACE) || (lines[OLDER] && settles(judge, lines, OLDER)) ||
        rules_excuse(&judge->rules, RULE_IF_TRACE, lines[LABELS], lines[TRACE]))
        return;

    struct difference difference;
    char **rewritten = difference.lines;
    rewrite(judge, lines, rewritten);

    bool differs = strcmp(rewritten[TRACE], rewritten[STRACE]) != 0;
    difference.at = common_prefix(rewritten[TRACE], rewritten[STRACE]);
    if (differs && rewritten[OLDER]) {
        differs = strcmp(rewritten[TRACE], rewritten[OLDER]) != 0 && first_unconfirmed(rewritten);
        difference.at = MAX(difference.at, common_prefix(rewritten[TRACE], rewritten[OLDER]));
    }
    if (differs)
        vector_push(&judge->differences, difference);
    else
        free_difference(&difference);
}

static void show_excerpt(const char *tracer, const char *line, size_t at)
{
    size_t length = strlen(line), head = strcspn(line, "(") + 1;
    size_t from = at > head + CONTEXT_BEFORE ? MIN(at, length) - MIN(length, CONTEXT_BEFORE) : 0;
    size_t to = MIN(length, at + CONTEXT_AFTER);
    const char *result = memrchr(line + to, '=', length - to);

    printf("  %-7s %s%.*s%s%.40s\n", tracer, from > 0 ? "~" : "", (int)(to - from), line + from,
           to < length ? "~ " : "", result ?: "");
}

/* Each upper-case word of the oracle's line that ours lacks. */
static void show_names(struct judge *judge, const struct difference *difference)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const char *line = difference->lines[STRACE];

    for (const char *word = line + 1; *word; word++) {
        size_t length = strspn(word, letters);
        if (length < 4 || isalnum(word[-1]) || word[-1] == '_' || isdigit(*word) ||
            word[length] == '?' || islower(word[length]))
            continue;

        char *name = strndup(word, length);
        if (strstr(difference->lines[TRACE], name) || dict_get(&judge->names, name)) {
            free(name);
            continue;
        }
        dict_put(&judge->names, name, name);
        printf("%s [%s] lacks %s\n", difference->lines[LABELS], judge->mode, name);
        show_excerpt("strace:", line, (size_t)(word - line));
        judge->total++;
    }
}

static int compare_lengths(const void *a, const void *b)
{
    const struct difference *first = a, *second = b;

    return COMPARE(strlen(first->lines[TRACE]) + strlen(first->lines[STRACE]),
                   strlen(second->lines[TRACE]) + strlen(second->lines[STRACE]));
}

/* Spread over the differences from the shortest up, since those of a length tend to be of a kind.
 */
static void show_examples(struct judge *judge)
{
    static const char *const tracers[] = {[TRACE] = "trace:", "strace:", "older:"};
    size_t count = judge->differences.count, shown = MIN(count, judge->examples);

    vector_sort(&judge->differences, compare_lengths);
    printf("%s [%s]: %zu\n", judge->differences.items[0].lines[LABELS], judge->mode, count);
    for (size_t i = 0; i < shown; i++) {
        const struct difference *difference = &judge->differences.items[i * count / shown];
        for (enum log log = TRACE; log < LOG_COUNT && difference->lines[log]; log++)
            show_excerpt(tracers[log], difference->lines[log], difference->at);
    }
    judge->total += count;
}

static void finish_case(struct judge *judge)
{
    if (judge->differences.count > 0 && !judge->names_only)
        show_examples(judge);
    vector_each(difference, &judge->differences) {
        if (judge->names_only)
            show_names(judge, difference);
        free_difference(difference);
    }
    vector_free(&judge->differences);
}

/* False at the end of the labels. */
static bool read_lines(FILE *const files[LOG_COUNT], char *lines[LOG_COUNT],
                       size_t rooms[LOG_COUNT])
{
    size_t ended = 0, open = 0;

    for (; open < LOG_COUNT && files[open]; open++) {
        ssize_t length = getline(&lines[open], &rooms[open], files[open]);
        if (length > 0)
            lines[open][length - 1] = '\0';
        ended += length <= 0;
    }
    if (ended > 0 && ended < open)
        errx(2, "the logs do not have a line for each call");
    return ended == 0;
}

static size_t judge_logs(struct judge *judge, const char *directory)
{
    static const char *const names[] = {"labels", "trace", "strace", "older"};
    FILE *files[LOG_COUNT];
    char *lines[LOG_COUNT] = {0};
    size_t rooms[LOG_COUNT] = {0}, calls = 0;

    for (enum log log = 0; log < LOG_COUNT; log++) {
        auto_free char *path = xasprintf("%s/%s", directory, names[log]);
        if (!(files[log] = fopen(path, "r")) && log != OLDER)
            err(2, "%s", path);
    }
    for (; read_lines(files, lines, rooms); calls++) {
        if (judge->differences.count > 0 &&
            strcmp(judge->differences.items[0].lines[LABELS], lines[LABELS]) != 0)
            finish_case(judge);
        judge_call(judge, lines);
    }
    finish_case(judge);
    for (enum log log = 0; log < LOG_COUNT; log++) {
        free(lines[log]);
        cleanup_fclose(&files[log]);
    }
    return calls;
}

int main(int argc, char **argv)
{
    static struct judge judge;

    if (argc < 4)
        errx(2, "usage: judge MODE EXAMPLES|names DIRECTORY [KNOWN]...");
    judge.mode = argv[1];
    judge.names_only = strcmp(argv[2], "names") == 0;
    judge.examples = strtoul(argv[2], NULL, 10);
    for (int i = 4; i < argc; i++)
        rules_read(&judge.rules, argv[i], judge.mode);

    size_t calls = judge_logs(&judge, argv[3]);
    printf("[%s] %zu calls, %zu %s\n", judge.mode, calls, judge.total,
           judge.names_only ? "names lacking" : "differences");
    rules_free(&judge.rules);
    return judge.total > 0;
}
