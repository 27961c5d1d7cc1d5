/* Parses description files, for one ABI. */
#ifndef DESC_PARSE_SCHEMA_H
#define DESC_PARSE_SCHEMA_H

#include "base/dict.h"
#include "base/error.h"
#include "base/vector.h"
#include "desc/desc.h"

struct declaration {
    const char *name;
    struct type *type;
    unsigned parameter_count;
};

/* What has been declared so far. Everything that it points to lives in its arena. */
struct schema {
    struct arena arena;
    struct abi abi;
    uint32_t wide_alignment; /* of 64-bit integers in a struct */
    struct dict abi_names;
    struct dict types;     /* struct declaration */
    struct dict constants; /* struct expr */
    struct dict syscalls;  /* struct call_desc */
    struct dict switches;  /* struct open_switch */
    VECTOR(struct declaration) exports;
    VECTOR(struct library_desc) libraries;
    VECTOR(struct call_desc *) used_syscalls;
};

/* The text of a file, and the name to give it in errors. */
struct source_file {
    const char *name, *text;
};

/* Adds a file's declarations. A name must be declared before it is used, and the first file
 * must declare the ABI. An error gives file, line and column. */
struct error *schema_parse(struct schema *schema, struct source_file file) MUST_CHECK;

/* Completes schema->abi, after the last file. */
void schema_finish(struct schema *schema);

void schema_free(struct schema *schema);

#endif
