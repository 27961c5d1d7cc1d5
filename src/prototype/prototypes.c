#include "prototype/prototypes.h"

#include "desc/lookup.h"

struct prototypes {
    void (*warn)(void *context, const char *message);
    void *context;
};

struct prototypes *prototypes_new(void (*warn)(void *context, const char *message), void *context)
{
    struct prototypes *prototypes = NEW(struct prototypes);

    *prototypes = (struct prototypes){.warn = warn, .context = context};
    return prototypes;
}

void prototypes_free(struct prototypes *prototypes)
{
    free(prototypes);
}

struct error *prototypes_load(struct prototypes *prototypes, const char *path)
{
    (void)prototypes;
    return error_new("cannot load %s: this build has only its built-in prototypes", path);
}

const struct call_desc *prototypes_find(struct prototypes *prototypes,
                                        const struct function_identity *function)
{
    const struct call_desc *found = abi_function(function->abi, function->library, function->name);

    (void)prototypes;
    if (!found && function->family)
        found = abi_function(function->abi, function->family, function->name);
    return found;
}
