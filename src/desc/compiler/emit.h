/* Writes descriptions as constant C data, so that trace parses nothing when it starts. */
#ifndef DESC_COMPILER_EMIT_H
#define DESC_COMPILER_EMIT_H

#include "desc/parse/schema.h"

/* Defines abis, abi_count and a described_NAME for each export. */
void emit_schemas(FILE *out, const struct schema *schemas, size_t count);

#endif
