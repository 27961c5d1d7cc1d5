/* -h and --help, which are made from the option tables. */
#include "cli/options/table.h"

enum { WIDTH = 80, HELP_COLUMN = 28, GAP = 2 };

static const char overview[] =
    "Usage: trace [OPTION]... COMMAND [ARGUMENT]...  or  trace [OPTION]... -p PID\n"
    "\n"
    "What is it doing?                  trace -f -p PID      Ctrl-C leaves it running\n"
    "  and it must not slow down        trace --fast -f -p PID\n"
    "Why did it fail?                   trace --why ./app\n"
    "Why is it stuck?                   trace --hang -p PID\n"
    "Where does it stall?               trace --slow 50ms -p PID\n"
    "What is it busy with?              trace --profile -o cpu.svg ./app\n"
    "What does it run, read and write?  trace --tree --files make\n"
    "What does it connect to?           trace --net ./app\n"
    "What does it leak?                 trace --leaks --for 1s -p PID\n"
    "Does it corrupt its heap?          trace --heap-check ./app\n"
    "Can I have a core, and go on?      trace --dump app.core -p PID\n"
    "Which calls take the time?         trace -c ./app\n"
    "What does it ask of a library?     trace --lib libc ./app\n"
    "Who calls these functions?         trace -k --func 'parse_*' ./app\n"
    "\n"
    "  -e open,connect  only these syscalls     -o FILE   write to a file\n"
    "  -Z               only calls that fail    --json    a JSON object a line\n"
    "  -f               threads and children    -s N      show N bytes of a string\n"
    "  -y               descriptors' paths      -tt, -T   time of day, time in calls\n"
    "\n"
    "The options of strace work too. See `trace --help` for all, and `man trace`.\n";

void options_print_overview(FILE *out)
{
    fputs(overview, out);
}

/* Writes a term and, in a column beside or under it, a text that is wrapped at its spaces. */
static void print_entry(FILE *out, const char *term, const char *text)
{
    int column = fprintf(out, "  %s", term);

    if (column + GAP > HELP_COLUMN)
        column = WIDTH;
    for (int length; *text; text += length + (text[length] == ' ')) {
        length = (int)strcspn(text, " ");
        if (column + 1 + length > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", MAX(HELP_COLUMN - column, 1), "", length, text);
    }
    fputc('\n', out);
}

/* Adds each of the names after the first. */
static void add_other_spellings(struct buffer *text, const char *names, const char *prefix)
{
    const char *separator = *buffer_text(text) ? "; also " : "also ";

    for (names = strchr(names, ' '); names; names = strchr(names, ' '), separator = ", ") {
        names++;
        buffer_add_format(text, "%s%s%.*s", separator, prefix, (int)strcspn(names, " "), names);
    }
}

static void print_option(FILE *out, const struct option_row *row)
{
    auto_buffer struct buffer term = {0}, text = {0};

    buffer_add(&text, row->help);
    if (row->letter)
        buffer_add_format(&term, "-%c%s", row->letter, row->names ? ", " : "");
    if (row->names) {
        buffer_add_format(&term, "%s--%.*s", row->letter ? "" : "    ",
                          (int)strcspn(row->names, " "), row->names);
        add_other_spellings(&text, row->names, "--");
    }
    if (row->argument)
        buffer_add_format(&term, option_argument_is_optional(row) ? "%s" : " %s", row->argument);
    print_entry(out, buffer_text(&term), buffer_text(&text));
}

static void print_qualifier(FILE *out, const struct option_row *row)
{
    auto_buffer struct buffer term = {0}, text = {0};

    buffer_add_format(&term, "-e %.*s=...", (int)strcspn(row->qualifiers, " "), row->qualifiers);
    buffer_add_format(&text, "as --%.*s", (int)strcspn(row->names, " "), row->names);
    add_other_spellings(&text, row->qualifiers, "");
    print_entry(out, buffer_text(&term), buffer_text(&text));
}

static void print_qualifiers(FILE *out, const struct option_table *table)
{
    const char *heading = "\nQualifiers of -e:\n";
    const struct option_row *row;

    for (size_t i = 0; (row = option_row_at(table, i)); i++) {
        if (!row->help || !row->qualifiers)
            continue;
        fputs(heading, out);
        heading = "";
        print_qualifier(out, row);
    }
}

void options_print_help(const struct options *options, FILE *out)
{
    const struct option_table *table = options->as_ltrace ? &ltrace_table : &own_table;

    fputs(table->usage, out);
    for (const struct option_group *const *group = table->groups; *group; group++) {
        fprintf(out, "\n%s:\n", (*group)->heading);
        for (size_t row = 0; row < (*group)->count; row++)
            if ((*group)->rows[row].help)
                print_option(out, &(*group)->rows[row]);
    }
    print_qualifiers(out, table);
    fprintf(out, "\n%s", table->notes);
}
