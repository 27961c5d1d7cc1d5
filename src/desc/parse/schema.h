/* Parses description files, for one ABI. */
#ifndef DESC_PARSE_SCHEMA_H
#define DESC_PARSE_SCHEMA_H

#include "base/dict.h"
#include "base/error.h"
#include "base/vector.h"
#include "desc/desc.h"

enum { MAX_USER_TYPE_PARTS = 4096 };

/* What has been declared so far. Everything that it points to lives in its arena. */
struct schema {
    struct arena arena;
    struct abi abi;
    uint32_t wide_alignment; /* of 64-bit integers in a struct */
    VECTOR(const char *) abi_names;
    struct dict types;     /* struct declaration */
    struct dict constants; /* struct expr */
    struct dict syscalls;  /* struct call_desc */
    struct dict switches;  /* struct open_switch */
    VECTOR(struct declaration) exports;
    VECTOR(struct library_desc) libraries;
    VECTOR(struct call_desc *) used_syscalls;

    /* Of a user's file. */
    const struct schema *outer; /* whose names it may use, or declare anew */
    struct dict functions;      /* struct call_desc, of those outside any library */
    size_t steps;
};

/* The text of a file, and the name to give it in errors. */
struct source_file {
    const char *name, *text;
    unsigned line, column; /* if the text is a translation: of what, and so of any error */
};

/* A schema of only the public names of a built-in ABI. */
void schema_init_public(struct schema *schema, const struct abi *abi, const char *const *abi_names);

/* A schema for a user's file, which has only part of the language and is bounded in cost. */
void schema_init_users(struct schema *schema, const struct schema *outer);

/* Adds a file's declarations. A name must be declared before it is used, and the first file
 * must declare the ABI. An error gives file, line and column. */
struct error *schema_parse(struct schema *schema, struct source_file file) MUST_CHECK;

/* Completes schema->abi, after the last file. */
void schema_finish(struct schema *schema);

void schema_free(struct schema *schema);

/* These look in the outer schemas too, and return NULL if there is none. */
const struct declaration *schema_find_type(const struct schema *schema, const char *name);
const struct expr *schema_find_constant(const struct schema *schema, const char *name);

/* Whether every ABI passes an argument of this type as it does an integer of its size. */
bool type_passes_as_integer(const struct type *type);

#endif
