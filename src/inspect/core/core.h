/* The parts of the core reader, to each other. Nothing in the file is trusted. */
#ifndef INSPECT_CORE_CORE_H
#define INSPECT_CORE_CORE_H

#include "base/dict.h"
#include "inspect/core/format.h"
#include "inspect/core/reader.h"

struct core_segment {
    struct extent extent;
    uint64_t offset, stored; /* as it claims, which may be past the end of the file */
    uint32_t flags;          /* enum mapping_flag */
};

/* A mapping of which NT_FILE alone tells, as in gcore's cores. */
enum { MAPPING_UNDESCRIBED = 1 << 16 };

struct core_mapping {
    struct extent extent;
    uint64_t offset;
    uint32_t flags;
    const char *path;
};

typedef VECTOR(struct core_mapping) core_mapping_list;

/* A file that was mapped. Its mappings have its place in the list, from 1, as their inode. */
struct core_binary {
    const char *path;
    const char *found; /* where the same file is now; NULL unless that is a binary */
    bool is_lost;      /* it was a binary, and is missing or different */
};

struct core {
    struct snapshot snapshot;
    struct core_facts facts;
    const char *path;
    int fd;
    uint64_t size;
    struct dict strings;

    VECTOR(struct core_segment) segments; /* by address, and apart */
    core_mapping_list files, described;   /* from NT_FILE, and from our own note */
    remote_addr vdso, first_stack;
    const char *name; /* of the process, or NULL */
    bool is_ours;

    VECTOR(uint32_t) mapping_flags; /* for each of the snapshot's */
    VECTOR(struct core_binary) binaries;
};

static inline struct core *core_of(struct snapshot *snapshot)
{
    return CONTAINER_OF(snapshot, struct core, snapshot);
}

static inline struct core_binary *core_binary_of(struct core *core, const struct mapping *mapping)
{
    return mapping->inode == 0 ? NULL : &core->binaries.items[mapping->inode - 1];
}

/* reader.c */
void core_add_problem(struct core *core, const char *format, ...) PRINTF_LIKE(2);

/* note_reader.c: fails if any is cut off or damaged. */
bool core_read_notes(struct core *core, const char *bytes, size_t size) MUST_CHECK;

/* Works out what our own notes would have said. For when code can be read. */
void core_complete_threads(struct core *core);

/* mappings.c */
void core_assemble_mappings(struct core *core);

/* Once the binaries have been found. */
void core_infer_permissions(struct core *core);

/* binaries.c */
void core_find_binaries(struct core *core);
int core_open_binary(struct snapshot *snapshot, const struct mapping *mapping);

/* contents.c */
size_t core_read_stored(const struct core *core, remote_addr address, void *bytes, size_t size);
size_t core_read(struct snapshot *snapshot, remote_addr address, void *bytes, size_t size);
struct extent core_find_data(struct snapshot *snapshot, const struct mapping *mapping,
                             remote_addr from);

#endif
