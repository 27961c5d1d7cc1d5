#include "cli/complete.h"

#include "cli/options/syscall_names.h"
#include "cli/options/table.h"
#include "desc/lookup.h"
#include "proc/procfs.h"
#include "proc/stat.h"
#include "report/wording.h"

#include <ctype.h>

/* The word that is being typed. What is offered replaces its tail. */
struct word {
    const char *start, *tail;
};

static void begin_answer(const char *kind, struct word word)
{
    printf("%s %.*s\n", kind, (int)(word.tail - word.start), word.start);
}

/* The description may be NULL. */
static void offer(struct word word, const char *tail, const char *description)
{
    if (strncmp(tail, word.tail, strlen(word.tail)) == 0)
        printf("%.*s%s%s%s\n", (int)(word.tail - word.start), word.start, tail,
               description ? "\t" : "", description ?: "");
}

/* Offers the first of some names that have spaces between them. */
static void offer_first(struct word word, const char *before, const char *names, const char *after,
                        const char *description)
{
    auto_free char *tail = xasprintf("%s%.*s%s", before, (int)strcspn(names, " "), names, after);

    offer(word, tail, description);
}

static void offer_options(struct word word, const struct option_table *table)
{
    const struct option_row *row;

    begin_answer("words", word);
    for (size_t i = 0; (row = option_row_at(table, i)); i++) {
        if (row->help && row->letter)
            offer(word, (char[]){'-', row->letter, '\0'}, row->help);
        if (row->help && row->names)
            offer_first(word, "--", row->names, "", row->help);
    }
}

static void offer_pids(struct word word)
{
    pid_list pids = proc_processes();
    uid_t user = geteuid();

    vector_each(pid, &pids) {
        auto_buffer struct buffer comm = {0}, description = {0};
        auto_free char *number = xasprintf("%d", *pid);
        struct proc_status status;

        if (*pid == getpid() || !proc_read_status(*pid, &status) || proc_is_kernel_thread(*pid) ||
            (user != 0 && status.uid != user) || !proc_read_comm(*pid, &comm))
            continue;
        wording_add_name(&description, buffer_text(&comm));
        offer(word, number, buffer_text(&description));
    }
    vector_free(&pids);
}

static void offer_syscall(void *word, const char *name)
{
    offer(*(const struct word *)word, name, NULL);
}

static void offer_signals(struct word word)
{
    bool has_prefix = strncmp(word.tail, "SI", strlen("SI")) == 0;

    for (uint64_t signal = 1; signal < NSIG; signal++)
        if (signal_name(signal))
            offer(word, signal_name(signal) + (has_prefix ? 0 : strlen("SIG")), NULL);
}

/* Such as "auto|always|never]". */
static void offer_alternatives(struct word word, const char *alternatives)
{
    auto_free char *copy = xstrdup(alternatives);
    char *rest;

    for (char *name = strtok_r(copy, "|]", &rest); name; name = strtok_r(NULL, "|]", &rest))
        offer(word, name, NULL);
}

static bool is_placeholder(const char *argument, const char *names)
{
    return is_among(argument, strcspn(argument, ":[]"), names);
}

/* Moves on to the last item of a set. */
static struct word last_item(struct word word)
{
    const char *comma = strrchr(word.tail, ',');

    word.tail = comma ? comma + 1 : word.tail;
    word.tail += strspn(word.tail, "!?");
    return word;
}

static void offer_qualifiers(struct word word)
{
    const struct option_row *row;

    for (size_t i = 0; (row = option_row_at(&own_table, i)); i++)
        if (row->help && row->qualifiers)
            offer_first(word, "", row->qualifiers, "=", row->help);
}

static void offer_argument(struct word word, const struct option_row *row)
{
    const char *argument = row->argument + strspn(row->argument, "[=");
    bool is_expression = row->letter == 'e' && is_placeholder(argument, "SYSCALLS");
    const struct option_row *qualified = is_expression ? option_row_of_expression(word.tail) : NULL;
    struct word item = last_item(word);

    if (qualified)
        return offer_argument((struct word){word.start, strchr(word.tail, '=') + 1}, qualified);
    if (is_placeholder(argument, "FILE PATH"))
        return begin_answer("files", word);
    if (is_placeholder(argument, "USER"))
        return begin_answer("users", word);

    begin_answer("words", item);
    if (is_placeholder(argument, "PID"))
        offer_pids(item);
    else if (is_placeholder(argument, "SYSCALLS"))
        syscall_names_visit(is_expression, offer_syscall, &item);
    else if (is_placeholder(argument, "SIGNALS"))
        offer_signals(item);
    else if (islower((unsigned char)*argument))
        offer_alternatives(item, argument);
    for (const struct choice *choice = row->choices; choice && choice->names; choice++)
        offer_first(item, "", choice->names, "", NULL);
    if (is_expression && item.tail == word.tail)
        offer_qualifiers(word);
}

static bool needs_argument(const struct option_row *row)
{
    return row && row->argument && !option_argument_is_optional(row);
}

static bool has_name_starting(const struct option_row *row, const char *start, size_t length)
{
    for (const char *name = row->names; name; name = strchr(name, ' '))
        if (strncmp(name += *name == ' ', start, length) == 0)
            return true;
    return false;
}

/* As getopt does, this takes the start of a name, unless that is a whole one. */
static const struct option_row *find_name(const struct option_table *table, const char *name,
                                          size_t length)
{
    const struct option_row *row, *abbreviated = NULL;

    for (size_t i = 0; (row = option_row_at(table, i)); i++) {
        if (row->names && is_among(name, length, row->names))
            return row;
        if (has_name_starting(row, name, length))
            abbreviated = row;
    }
    return abbreviated;
}

/* The option in a word that takes an argument, if any. Sets where in the word that starts, or NULL
 * if it is to be the next word. */
static const struct option_row *find_taker(const struct option_table *table, const char *word,
                                           const char **argument)
{
    if (word[1] == '-') {
        size_t length = strcspn(word, "=");
        const struct option_row *row = find_name(table, word + 2, length - 2);

        *argument = word[length] ? word + length + 1 : NULL;
        return needs_argument(row) || (row && row->argument && *argument) ? row : NULL;
    }
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option_row *row = option_row_by_letter(table, *letter);

        *argument = letter[1] ? letter + 1 : NULL;
        if (needs_argument(row))
            return row;
    }
    return NULL;
}

/* Past the option that these words start with and its argument, or NULL if that is being typed, and
 * has been answered. */
static char *const *pass_option(const struct option_table *table, char *const *words)
{
    const char *argument = NULL;
    const struct option_row *row = find_taker(table, words[0], &argument);

    if (!words[1] && !(row && argument)) {
        offer_options((struct word){*words, *words}, table);
        return NULL;
    }
    if (row && !argument)
        argument = *++words;
    if (words[1])
        return words + 1;
    offer_argument((struct word){*words, argument}, row);
    return NULL;
}

void complete_print(char *const *words)
{
    bool as_ltrace = words[1] && strcmp(words[0], "--ltrace") == 0;
    char *const *rest = words + as_ltrace;

    while (rest && **rest == '-' && !(rest[1] && strcmp(*rest, "--") == 0))
        rest = pass_option(as_ltrace ? &ltrace_table : &own_table, rest);
    if (rest)
        printf("command %td\n", rest - words + 1 + (**rest == '-'));
}
