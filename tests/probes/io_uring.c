/* io_uring. */
#include "fill.h"

#include <linux/io_uring.h>

enum { ENTER_EXT_ARG_REG = 1 << 6 };

static void probe_setup(void)
{
    static struct io_uring_params params = {.flags = 1 << 30};

    for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
        PROBE(0, SYS_io_uring_setup, DIRTY(-1), filled(filling, sizeof params));
        PROBE(-EINVAL, SYS_io_uring_setup, 1, filled(filling, sizeof params));
    }
    PROBE(-EFAULT, SYS_io_uring_setup, 1, filled(ZEROS, sizeof params - 1));
    during_next_probe(&params.sq_entries, &(uint32_t){256}, sizeof(uint32_t));
    PROBE(0, SYS_io_uring_setup, 256, &params);
}

static void probe_enter(void)
{
    static const uint64_t signals = 0x4002, timeout[2] = {5, 500};
    struct io_uring_getevents_arg wait = {(uintptr_t)&signals, sizeof signals, 7,
                                          (uintptr_t)timeout};

    for (int bit = 0; bit < 32; bit++)
        PROBE(1, SYS_io_uring_enter, DIRTY(0), -1, DIRTY(1), 1U << bit, NULL, 0);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, 0, &signals, sizeof signals);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, 0, &signals, 3);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, -1, 64, 24);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, ENTER_EXT_ARG_REG, 64, 24);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, IORING_ENTER_EXT_ARG, &wait, sizeof wait);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, IORING_ENTER_EXT_ARG, filled(ZEROS, sizeof wait), 0);
}

static void probe_tables(void)
{
    static const uint64_t entries[] = {1, 2};
    const struct io_uring_rsrc_register table = {
        .nr = 1, .flags = 1, .data = (uintptr_t)entries, .tags = (uintptr_t)entries};
    const struct io_uring_rsrc_update slot = {.offset = 2};

    PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_FILES2, &table, sizeof table);
    PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_BUFFERS2, &table, sizeof table);
    PROBE(-EINVAL, SYS_io_uring_register, 0, IORING_REGISTER_FILES2, &table, 8);
    PROBE(1, SYS_io_uring_register, 0, IORING_REGISTER_RING_FDS, &slot, 1);
    PROBE(1, SYS_io_uring_register, 0, IORING_UNREGISTER_RING_FDS, &slot, 1);
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_PBUF_RING, filled(filling, 40), 1);
}

static void probe_register(void)
{
    static const int fds[] = {0, IORING_REGISTER_FILES_SKIP};
    const struct io_uring_files_update update = {.offset = 3, .fds = (uintptr_t)fds};

    for (int opcode = 0; opcode <= IORING_REGISTER_FILE_ALLOC_RANGE; opcode++)
        PROBE(-EFAULT, SYS_io_uring_register, 0, DIRTY(opcode), NULL, 0);
    PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_BUFFERS, filled(DISTINCT, 32), 2);
    PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_FILES, fds, DIRTY(2));
    PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_EVENTFD, fds, 1);
    PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_FILES_UPDATE, &update, 2);
    PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_FILE_ALLOC_RANGE, filled(DISTINCT, 16), 1);
    PROBE(0, SYS_io_uring_register, 0, 1U << 31 | IORING_REGISTER_FILES, fds, 2);
}

static void probe_opcode(unsigned opcode, unsigned count, size_t size)
{
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
        PROBE(0, SYS_io_uring_register, 0, opcode, filled(filling, size), count);
        PROBE(-EINVAL, SYS_io_uring_register, 0, opcode, filled(filling, size), count);
    }
    PROBE(0, SYS_io_uring_register, 0, opcode, filled(DISTINCT, size), 0);
    PROBE(0, SYS_io_uring_register, 0, opcode, filled(DISTINCT, 256), count + 8);
    PROBE(-EFAULT, SYS_io_uring_register, 0, opcode, unreadable(), count);
}

static void probe_structures(void)
{
    enum { PBUF_STATUS = 26, NAPI, UNREGISTER_NAPI, CLOCK, CLONE_BUFFERS };
    enum { SEND_MSG_RING = 31, ZCRX_IFQ, RESIZE, MEM_REGION };
    static const unsigned cases[][3] = {
        {IORING_REGISTER_PROBE, 2, 32},
        {IORING_REGISTER_RESTRICTIONS, 2, 32},
        {IORING_REGISTER_FILES2, 32, 32},
        {IORING_REGISTER_FILES_UPDATE2, 32, 32},
        {IORING_REGISTER_BUFFERS_UPDATE, 32, 32},
        {IORING_REGISTER_IOWQ_AFF, 8, 8},
        {IORING_REGISTER_IOWQ_MAX_WORKERS, 2, 8},
        {IORING_REGISTER_SYNC_CANCEL, 1, 64},
        {PBUF_STATUS, 1, 40},
        {NAPI, 1, 16},
        {UNREGISTER_NAPI, 1, 16},
        {CLOCK, 0, 16},
        {CLONE_BUFFERS, 1, 32},
        {SEND_MSG_RING, 1, 64},
        {ZCRX_IFQ, 1, 96},
        {RESIZE, 1, 120},
        {MEM_REGION, 1, 32},
    };

    for (size_t i = 0; i < COUNT(cases); i++)
        probe_opcode(cases[i][0], cases[i][1], cases[i][2]);
    for (int operand = 0; operand < 70; operand++) {
        struct io_uring_restriction rules[IORING_RESTRICTION_LAST] = {0};

        for (int kind = 0; kind < IORING_RESTRICTION_LAST; kind++)
            rules[kind] = (struct io_uring_restriction){.opcode = kind, .sqe_op = operand};
        PROBE(0, SYS_io_uring_register, 0, IORING_REGISTER_RESTRICTIONS, rules, COUNT(rules));
    }
}

static void probe_entries(void)
{
    enum { SEND_MSG_RING = 31, OPERATIONS = 66, WORDS = 16, ATTRIBUTE = 6 };

    for (int operation = 0; operation < OPERATIONS; operation++) {
        uint64_t *entry = filled(ONES, WORDS * sizeof *entry);

        *(uint8_t *)entry = operation;
        entry[ATTRIBUTE] = (uintptr_t)filled(DISTINCT, 32);
        PROBE(0, SYS_io_uring_register, -1, SEND_MSG_RING, entry, 1);
    }
}

static void probe_queries(void)
{
    enum { QUERY = 35, OPERATIONS = 5, LONG_LIST = 40 };
    struct query {
        uint64_t next, data;
        uint32_t operation, size, result, reserved[3];
    };
    const void *list = NULL;

    for (uint32_t operation = 0; operation < OPERATIONS; operation++) {
        for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
            const struct query query = {
                .data = (uintptr_t)filled(filling, 48), .operation = operation, .size = 48};

            PROBE(0, SYS_io_uring_register, -1, QUERY, at_page_end(&query, sizeof query), 0);
        }
    }
    for (int length = 1; length <= LONG_LIST; length++) {
        list = at_page_end(&(struct query){.next = (uintptr_t)list}, sizeof(struct query));
        PROBE(0, SYS_io_uring_register, -1, QUERY, list, 0);
    }
    probe_opcode(QUERY, 0, sizeof(struct query));
}

static void probe_receive_queues(void)
{
    enum { ZCRX_CTRL = 36, OPERATIONS = 4, SIZE = 72 };

    for (uint32_t operation = 0; operation < OPERATIONS; operation++) {
        for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
            uint32_t *control = filled(filling, SIZE);

            control[1] = operation;
            PROBE(0, SYS_io_uring_register, 0, ZCRX_CTRL, control, 1);
            PROBE(-EINVAL, SYS_io_uring_register, 0, ZCRX_CTRL, control, 1);
        }
    }
}

void probes(void)
{
    probe_setup();
    probe_enter();
    probe_register();
    probe_tables();
    probe_structures();
    probe_entries();
    probe_queries();
    probe_receive_queues();
}
