#include "stack/libunwind.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <libunwind.h>

#define QUOTE(word) #word
#define EXPANDED(macro) QUOTE(macro)
#define LOOK_UP(library, name) ((typeof(name) *)dlsym(library, EXPANDED(name)))

/* Exported for just this use, but in no public header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                        unw_proc_info_t *procedure, int needs_rows, void *context);

/* An expression can loop, but each of its operations is a read. */
enum { MAX_READS = 1 << 14 };

struct libunwind {
    void *library;
    unw_addr_space_t space;
};

struct step {
    void *library;
    const struct process_view *view;
    remote_addr index;
    struct frame_registers callee;
    unsigned reads;
};

static int read_memory(unw_addr_space_t space UNUSED, unw_word_t address, unw_word_t *value,
                       int is_write, void *context)
{
    struct step *step = context;

    return !is_write && step->reads++ < MAX_READS &&
                   process_view_read(step->view, address, value, sizeof *value)
               ? 0
               : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space UNUSED, unw_regnum_t number, unw_word_t *value,
                         int is_write, void *context)
{
    const struct step *step = context;

    if (is_write || !is_known(&step->callee, (uint64_t)number))
        return -UNW_EBADREG;
    *value = step->callee.values[number];
    return 0;
}

/* After any error but this one, libunwind would guess. */
static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int needs_rows, void *context)
{
    const struct step *step = context;
    struct {
        uint8_t version, table_encoding, count_encoding, entry_encoding;
        uint32_t table, count;
    } index;

    if (!process_view_read(step->view, step->index, &index, sizeof index) ||
        index.count_encoding != DW_EH_PE_udata4 ||
        index.entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return -UNW_ESTOPUNWIND;

    unw_dyn_info_t table = {.start_ip = address,
                            .end_ip = address + 1,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = step->index,
                                      .table_len = index.count, /* an entry is a word */
                                      .table_data = step->index + sizeof index}};
    int status = LOOK_UP(step->library, search_unwind_table)(space, address, &table, procedure,
                                                             needs_rows, context);
    return status < 0 ? -UNW_ESTOPUNWIND : 0;
}

static void release_procedure(unw_addr_space_t space UNUSED, unw_proc_info_t *procedure UNUSED,
                              void *context UNUSED)
{
    /* libunwind releases what its own search gave. */
}

static int find_no_generated_code(unw_addr_space_t space UNUSED, unw_word_t *list UNUSED,
                                  void *context UNUSED)
{
    return -UNW_ENOINFO;
}

/* The space caches nothing, so it serves every process. */
struct libunwind *libunwind_load(void)
{
    struct libunwind *libunwind = NEW(struct libunwind);
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = find_no_generated_code,
                                 .access_mem = read_memory,
                                 .access_reg = read_register};

    libunwind->library = dlopen("libunwind-" EXPANDED(UNW_TARGET) ".so.8", RTLD_NOW);
    if (libunwind->library)
        libunwind->space = LOOK_UP(libunwind->library, unw_create_addr_space)(&accessors, 0);
    return libunwind;
}

void libunwind_unload(struct libunwind *libunwind)
{
    if (libunwind && libunwind->space)
        LOOK_UP(libunwind->library, unw_destroy_addr_space)(libunwind->space);
    if (libunwind && libunwind->library)
        dlclose(libunwind->library);
    free(libunwind);
}

bool libunwind_step(const struct libunwind *libunwind, const struct process_view *view,
                    remote_addr index, remote_addr address, struct frame_registers *registers)
{
    struct register_numbers numbers = arch_register_numbers(abis);
    struct step step = {libunwind->library, view, index, *registers, 0};
    unw_cursor_t cursor;

    step.callee.values[numbers.pc] = address;
    if (!libunwind->space ||
        LOOK_UP(step.library, unw_init_remote)(&cursor, libunwind->space, &step) != 0 ||
        LOOK_UP(step.library, unw_step)(&cursor) <= 0)
        return false;

    for (unsigned i = 0; i < numbers.count; i++) {
        int number = i == numbers.pc ? UNW_REG_IP : (int)i;
        int status = LOOK_UP(step.library, unw_get_reg)(&cursor, number, &registers->values[i]);

        set_known(registers, i, status == 0);
    }
    return is_known(registers, numbers.pc);
}
