#include "prototype/prototypes.h"

#include "base/exhaustion.h"
#include "desc/lookup.h"
#include "prototype/dwarf/objects.h"
#include "prototype/text_file.h"
#include "prototype/user_files.h"

struct prototypes {
    void (*warn)(void *context, const char *message);
    void *context;
    struct user_files files;
    struct dwarf_objects objects;
};

struct prototypes *prototypes_new(void (*warn)(void *context, const char *message), void *context)
{
    struct prototypes *prototypes = NEW(struct prototypes);

    *prototypes = (struct prototypes){.warn = warn, .context = context};
    return prototypes;
}

void prototypes_free(struct prototypes *prototypes)
{
    if (!prototypes)
        return;
    user_files_free(&prototypes->files);
    dwarf_objects_free(&prototypes->objects);
    free(prototypes);
}

struct error *prototypes_load(struct prototypes *prototypes, const char *path)
{
    auto_buffer struct buffer text = {0};
    struct error *error = text_file_read(path, &text);

    if (error)
        return error;
    return user_files_add(&prototypes->files,
                          (struct source_file){.name = path, .text = buffer_text(&text)});
}

static void find_in_dwarf(struct prototypes *prototypes, const struct function_identity *function,
                          const struct call_desc **found)
{
    UNLESS_EXHAUSTED({
        struct error *error = dwarf_objects_find(&prototypes->objects, function, found);
        if (error)
            prototypes->warn(prototypes->context, error->message);
        error_free(error);
    });
}

const struct call_desc *prototypes_find(struct prototypes *prototypes,
                                        const struct function_identity *function)
{
    const struct call_desc *found = user_files_find(&prototypes->files, function);

    if (!found)
        found = abi_function(function->abi, function->library, function->name);
    if (!found && function->family)
        found = abi_function(function->abi, function->family, function->name);
    if (!found && function->address != 0)
        find_in_dwarf(prototypes, function, &found);
    return found;
}
