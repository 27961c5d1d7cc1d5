/* Writes a script of calls that exercise the descriptions of an ABI.
 *
 *     generate ABI cover|random|sweep SEED ROUNDS LABELS [GLOB]... >SCRIPT
 *
 * Every case gets ROUNDS random calls. With `cover`, each syscall also gets every constant and
 * branch that it can reach; with `sweep`, the values around those. LABELS gets a line for each
 * call, with the name of its case, such as prctl:PR_CAP_AMBIENT:PR_CAP_AMBIENT_RAISE. A GLOB
 * selects by that name or by the syscall's. */
#include "cases.h"

#include "base/buffer.h"

#include <err.h>
#include <errno.h>

enum { MAX_ERRNO = 4095 };

static void wrap_in_socketcall(struct generator *generator, const struct test_case *test)
{
    struct object *registers = &generator->registers, *arguments = object_new(generator);
    size_t word = generator->abi->word_size, size = test->signatures[test->depth]->size;
    remote_addr address = 0;

    if (arguments) {
        memcpy(arguments->bytes, registers->bytes, size);
        arguments->size = size;
        address = object_place(generator, arguments, size - odd(generator));
    }
    object_clear(registers);
    spot_store((struct spot){registers, 0}, word, 0, test->socketcall, UINT64_MAX);
    spot_store((struct spot){registers, word}, word, 0, address, UINT64_MAX);
}

static uint32_t add_blocks(struct buffer *blocks, const struct generator *generator)
{
    uint32_t count = 0, exit_count = 0;

    for (size_t i = 0; i < generator->slot_count; i++) {
        const struct object *object = &generator->slots[i];
        size_t room = SLOT_ROOM - (object->address - SLOTS_ADDRESS) % SLOT_STRIDE;
        struct script_block block = {(uint32_t)object->address, (uint32_t)MIN(object->size, room),
                                     object->at_exit};

        if (!block.address || !block.size ||
            (block.at_exit &&
             (block.size > MAX_EXIT_BLOCK_SIZE || exit_count++ >= MAX_EXIT_BLOCKS)))
            continue;
        buffer_add_bytes(blocks, &block, sizeof block);
        buffer_add_bytes(blocks, object->bytes, block.size);
        count++;
    }
    return count;
}

static void write_call(struct job *job, const struct test_case *test)
{
    struct generator *generator = &job->generator;
    size_t word = generator->abi->word_size;
    auto_buffer struct buffer blocks = {0};

    if (test->socketcall)
        wrap_in_socketcall(generator, test);

    struct script_call call = {.number = test->number,
                               .block_count = add_blocks(&blocks, generator)};

    for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = spot_load((struct spot){&generator->registers, i * word}, word, 0);
    call.result =
        (int64_t)extend(spot_load((struct spot){&generator->result, 0}, word, 0), word, true);
    if (call.result == -EINTR || (call.result < -EHWPOISON && call.result >= -MAX_ERRNO))
        call.result = -ENOSYS;

    fwrite(&call, sizeof call, 1, stdout);
    fwrite(buffer_text(&blocks), 1, blocks.length, stdout);
    fprintf(job->context, "%s\n", test->name);
}

/* The kernel lets these past every seccomp filter. */
static bool reaches_the_kernel(const struct call_desc *desc)
{
    return strcmp(desc->name, "uretprobe") == 0 || strcmp(desc->name, "uprobe") == 0;
}

static void run_syscall(struct job *job, const struct call_desc *desc, uint32_t number,
                        uint32_t socketcall)
{
    if (!desc || reaches_the_kernel(desc))
        return;

    auto_free char *name = xasprintf("%s%s", desc->name, socketcall ? ":socketcall" : "");
    run_cases(job,
              &(struct test_case){desc, number, socketcall, name, .signatures = {desc->signature}});
    map_free(&job->generator.cursors);
    for (uint32_t i = 1; strcmp(desc->name, "socketcall") == 0 && i < desc->subcall_count; i++)
        run_syscall(job, desc->subcalls[i], number, i);
}

static const struct abi *abi_named(const char *name)
{
    for (size_t i = 0; i < abi_count; i++)
        if (strcmp(name, abis[i].name) == 0 || strcmp(name, "native") == 0)
            return &abis[i];
    errx(2, "there is no ABI named '%s'", name);
}

int main(int argc, char **argv)
{
    static struct job job;

    if (argc < 6)
        errx(2, "usage: generate ABI cover|random|sweep SEED ROUNDS LABELS [GLOB]... >SCRIPT");

    const struct abi *abi = job.generator.abi = abi_named(argv[1]);
    job.covers = strcmp(argv[2], "random") != 0;
    job.generator.sweeping = strcmp(argv[2], "sweep") == 0;
    job.seed = strtoull(argv[3], NULL, 0);
    job.rounds = strtoul(argv[4], NULL, 0);
    job.take = write_call;
    job.context = fopen(argv[5], "w");
    job.globs = argv + 6;
    if (!job.context)
        err(1, "%s", argv[5]);

    for (uint32_t number = 0; number < abi->number_count; number++)
        run_syscall(&job, abi->by_number[number], number, 0);
    if (fclose(job.context) != 0 || fflush(stdout) != 0)
        err(1, "cannot write the script");
    return 0;
}
