/* A command line, a word to each line: -e expressions, and every other option's value. Nothing is
 * run, opened or connected to. */
#include "tests/fuzz/fuzz.h"

#include "cli/options.h"

void fuzz(struct input input)
{
    auto_free char *text = take_string(&input);
    VECTOR(char *) words = {0};
    struct options options;

    /* Each word is a block of its own, so that ASan knows where it ends. */
    vector_push(&words, xstrdup("trace"));
    for (char *rest = text; rest;)
        vector_push(&words, xstrdup(strsep(&rest, "\n")));
    vector_push(&words, NULL);
    refused(options_parse(&options, (int)words.count - 1, words.items));
    options_free(&options);
    vector_each(word, &words)
        free(*word);
    vector_free(&words);
}
