/* bpf. The attributes are built from 32-bit words, since they outgrow any one kernel's header. */
#include "fill.h"

#include <linux/bpf.h>

enum { COMMANDS = 40, ATTACH_TYPES = 64, WORDS = 44 };
enum { PROG_STREAM_READ_BY_FD = 37 };

/* On i386, the oracles treat an empty buffer at an address beyond 32 bits inconsistently. */
#ifdef __x86_64__
enum { CUT_FILLING = DISTINCT, REPLY_STRIDE = 1 };
#else
enum { CUT_FILLING = ZEROS, REPLY_STRIDE = 2 };
#endif

static uint32_t words[WORDS];
static const char text[256] = "some text that is longer than the limit on strings";

/* The address of a copy, which fits in a word. */
static uint32_t low_copy(const void *object, size_t size)
{
    return (uint32_t)(uintptr_t)at_page_end(object, size);
}

static void probe_words(unsigned command, size_t size)
{
    PROBE(0, SYS_bpf, command, at_page_end(words, size), size);
    memset(words, 0, sizeof words);
}

static void probe_sizes(unsigned command)
{
    size_t longest = command == BPF_PROG_LOAD ? sizeof words : 96;

    for (size_t size = 1; size <= longest; size += 4)
        PROBE(0, SYS_bpf, command, filled((enum filling)CUT_FILLING, size), size);
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        PROBE(0, SYS_bpf, DIRTY(command), filled(filling, sizeof words), DIRTY(sizeof words));
    PROBE(-EFAULT, SYS_bpf, command, filled(ZEROS, 8), 16);
    PROBE(-EFAULT, SYS_bpf, command, NULL, 16);
    PROBE(-EINVAL, SYS_bpf, command, text, 0);
    PROBE(-E2BIG, SYS_bpf, command, text, 4097);
}

static void probe_reply(unsigned command, long result)
{
    void *attributes = filled(ZEROS, sizeof words);

    for (size_t i = 0; i < WORDS; i += REPLY_STRIDE)
        words[i] = 1000 + i;
    during_next_probe(attributes, words, sizeof words);
    PROBE(result, SYS_bpf, command, attributes, sizeof words);
    memset(words, 0, sizeof words);
}

static void probe_names(unsigned command, size_t word)
{
    for (unsigned value = 0; value < ATTACH_TYPES; value++) {
        words[word] = value < 40 ? value : 1U << (value - 40);
        probe_words(command, 4 * (word + 1));
    }
}

static void probe_attach_type(unsigned type)
{
    static const size_t sizes[] = {16, 17, 20, 24, 32, 48, 60, 68};

    for (size_t i = 0; i < COUNT(sizes); i++) {
        memcpy(words, filled(sizes[i] == 32 ? ZEROS : (enum filling)CUT_FILLING, sizeof words),
               sizeof words);
        words[1] = 1;
        words[2] = type;
        words[3] = i % 2 ? 0x20 : 0;
        probe_words(BPF_LINK_CREATE, sizes[i]);
    }
    words[0] = 1;
    words[2] = type;
    probe_words(BPF_PROG_ATTACH, 32);
    words[0] = 1;
    words[1] = type;
    probe_words(BPF_PROG_QUERY, 32);
}

static void probe_program(void)
{
    struct bpf_insn code[256];

    for (int i = 0; i < 256; i++)
        code[i] = (struct bpf_insn){i, i % 16, i / 16, (short)(i - 9), i - 9};
    for (unsigned log_size = 0; log_size < 100; log_size += 20) {
        words[1] = log_size ? 1 : COUNT(code);
        words[2] = low_copy(code, sizeof code);
        words[4] = words[8] = words[38] = low_copy(text, sizeof text);
        words[7] = words[40] = log_size;
        probe_words(BPF_PROG_LOAD, 168);
    }
}

static void probe_longest_program(void)
{
    static const struct bpf_insn code[BPF_MAXINSNS + 1];
    const union bpf_attr request = {.insn_cnt = COUNT(code), .insns = (uintptr_t)code};

    PROBE(-E2BIG, SYS_bpf, BPF_PROG_LOAD, &request, offsetof(union bpf_attr, log_level));
}

static void probe_pointers(void)
{
    static const uint64_t empty[2];
    uint64_t symbols[] = {low_copy(text, sizeof text), 0};
    const uint32_t t = low_copy(text, sizeof text), s = low_copy(symbols, sizeof symbols);
    const struct {
        unsigned command;
        uint32_t words[16];
    } cases[] = {
        {BPF_MAP_CREATE, {[4] = BPF_F_NUMA_NODE, [6] = -1, 'a', [11] = 1}},
        {BPF_OBJ_GET, {t, [4] = -100}},
        {BPF_RAW_TRACEPOINT_OPEN, {t}},
        {BPF_BTF_LOAD, {t, 0, t, 0, 60, 8}},
        {BPF_TASK_FD_QUERY, {[3] = 8, t}},
        {BPF_TASK_FD_QUERY, {[3] = 8, low_copy(empty, sizeof empty)}},
        {BPF_PROG_QUERY, {[4] = t, 0, 2, 0, t, 0, t, 0, t}},
        {BPF_PROG_QUERY, {[4] = t, 0, 0, 0, t, 0, t, 0, t}},
        {PROG_STREAM_READ_BY_FD, {t, 0, 8}},
        {PROG_STREAM_READ_BY_FD, {low_copy(empty, sizeof empty), 0, 8}},
        {BPF_LINK_CREATE, {[2] = BPF_TRACE_ITER, 0, t, 0, 2}},
        {BPF_LINK_CREATE, {[2] = BPF_TRACE_KPROBE_MULTI, 0, 1, 2, s, 0, t, 0, t}},
        {BPF_LINK_CREATE, {[2] = 45 /* BPF_NETFILTER */, 0, 2, 1, -1, 1}},
        {BPF_LINK_CREATE, {[2] = 48 /* BPF_TRACE_UPROBE_MULTI */, 0, t, 0, t, 0, t, 0, t, 0, 2, 3}},
        {BPF_LINK_CREATE, {[2] = 59 /* BPF_TRACE_FENTRY_MULTI */, 0, t, 0, t, 0, 2}},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        PROBE(0, SYS_bpf, cases[i].command, at_page_end(cases[i].words, 64), 64);
        PROBE(-EPERM, SYS_bpf, cases[i].command, at_page_end(cases[i].words, 64), 64);
    }
}

/* The kernel fills a buffer, and says how much it had to give. */
static void probe_output(unsigned command, size_t pointer, size_t length, uint32_t given)
{
    uint32_t *attributes = filled(ZEROS, 48);
    void *buffer = filled(ZEROS, 32);

    attributes[pointer] = (uint32_t)(uintptr_t)buffer;
    attributes[length] = 5;
    during_next_probe(buffer, text, 32);
    if (given)
        during_next_probe(&attributes[length], &given, sizeof given);
    PROBE(0, SYS_bpf, command, attributes, 48);
}

void probes(void)
{
    static const unsigned named_words[][2] = {
        {BPF_MAP_CREATE, 0},      {BPF_MAP_CREATE, 4},  {BPF_MAP_LOOKUP_ELEM, 6},
        {BPF_MAP_UPDATE_ELEM, 6}, {BPF_PROG_LOAD, 0},   {BPF_PROG_LOAD, 11},
        {BPF_OBJ_PIN, 3},         {BPF_PROG_ATTACH, 3}, {BPF_TASK_FD_QUERY, 7},
    };

    for (unsigned command = 0; command < COMMANDS; command++) {
        probe_sizes(command);
        probe_reply(command, 0);
        probe_reply(command, -ENOSPC);
    }
    for (size_t i = 0; i < COUNT(named_words); i++)
        probe_names(named_words[i][0], named_words[i][1]);
    for (unsigned type = 0; type < ATTACH_TYPES; type++)
        probe_attach_type(type);
    probe_program();
    probe_longest_program();
    probe_pointers();
    probe_output(BPF_PROG_LOAD, 8, 7, 0);
    probe_output(PROG_STREAM_READ_BY_FD, 0, 2, 0);
    for (uint32_t given = 3; given < 8; given += 2) {
        probe_output(BPF_PROG_QUERY, 4, 6, given);
        probe_output(BPF_TASK_FD_QUERY, 4, 3, given);
    }
}
