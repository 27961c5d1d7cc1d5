/* The names of C++ and Rust functions, as their source has them. */
#ifndef IMAGE_DEMANGLE_H
#define IMAGE_DEMANGLE_H

#include "base/base.h"

/* For the caller to free; NULL if the name is not mangled. */
char *demangle(const char *name, bool with_parameters);

#endif
