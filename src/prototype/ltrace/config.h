/* Prototypes in the language of ltrace.conf. They are parsed once, and then translated into the
 * description language for each ABI. */
#ifndef PROTOTYPE_LTRACE_CONFIG_H
#define PROTOTYPE_LTRACE_CONFIG_H

#include "desc/parse/schema.h"

enum length_kind { LENGTH_NONE, LENGTH_NUMBER, LENGTH_ARGUMENT, LENGTH_ELEMENT };

struct length {
    enum length_kind kind;
    uint64_t number; /* argument 0 is the result */
    bool ends_at_zero;
};

enum lens_kind {
    LENS_VOID,
    LENS_INTEGER,
    LENS_FLOAT,
    LENS_ENUM,
    LENS_POINTER,
    LENS_ARRAY,
    LENS_STRUCT,
    LENS_FORMAT,
};

/* A parameter, a struct's element, or an enum's constant. */
struct lens_item {
    const struct lens *lens;
    const char *name;
    uint64_t value;
    bool is_output;
    struct lens_item *next;
};

/* A type, and the way to show it. */
struct lens {
    enum lens_kind kind;
    const char *type;  /* of a number or an enum, in the description language */
    const char *trait; /* of an integer, likewise; or NULL */
    bool is_hidden, is_string;
    unsigned depth;
    const struct lens *inner; /* of a pointer or an array */
    struct length length;
    const struct lens_item *items; /* none in a struct that is only declared */
};

struct ltrace_function {
    const char *name;
    const struct lens *result;
    const struct lens_item *parameters;
    const char *path;
    unsigned line, column;
};

/* A zeroed one is empty and ready. */
struct ltrace_config {
    struct arena arena;
    struct dict typedefs; /* struct lens */
    struct dict imported; /* by real path */
    VECTOR(struct ltrace_function) functions;
};

/* Adds a file's typedefs, and replaces the functions with its own. */
struct error *ltrace_parse(struct ltrace_config *config, struct source_file file) MUST_CHECK;
void ltrace_config_free(struct ltrace_config *config);

/* Adds the functions to a user's schema. The last of a name counts. */
struct error *ltrace_translate(const struct ltrace_config *config,
                               struct schema *schema) MUST_CHECK;

#endif
