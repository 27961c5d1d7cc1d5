#include "binary.h"

static struct memory_file file;

/* Any memory but the file is a stack, whose words lead to its functions and back to itself. */
static uint64_t stack_word(const struct binary *binary, remote_addr address)
{
    const symbol_list *functions = &binary->symbols.functions;
    uint64_t index = address / binary->image->abi->word_size;

    if (index % 3 == 0 || functions->count == 0)
        return address + 4 * sizeof address;

    const struct symbol *function = &functions->items[index % functions->count];
    return BINARY_AT + function->address + index % MAX(function->size, 1);
}

static size_t read_memory(const struct process_view *view, remote_addr address, void *bytes,
                          size_t size)
{
    const struct binary *binary = CONTAINER_OF(view, struct binary, view);
    size_t word_size = binary->image->abi->word_size;
    struct input rest = binary->bytes;

    if (address - BINARY_AT < rest.size) {
        take_part(&rest, address - BINARY_AT);
        size = MIN(size, rest.size);
        take_bytes(&rest, bytes, size);
        return size;
    }
    for (size_t at = 0; at < size; at += word_size)
        memcpy((char *)bytes + at, &(uint64_t){stack_word(binary, address + at)},
               MIN(word_size, size - at));
    return size;
}

static int open_file(const struct process_view *view UNUSED, const struct mapping *mapping UNUSED)
{
    return dup(file.fd);
}

bool binary_open(struct binary *binary, struct input bytes)
{
    struct mapping mapping = {BINARY_AT, BINARY_AT + bytes.size, .inode = 1, .executable = true,
                              .path = "/nowhere/binary"};

    *binary = (struct binary){.view = {&binary->maps, 0, read_memory, open_file},
                              .bytes = bytes,
                              .symbols.wants_variables = true};
    memory_file_fill(&file, bytes);
    if (refused(image_read(file.fd, &binary->image)))
        return false;
    vector_push(&binary->maps.mappings, mapping);
    refused(symbols_read(&binary->symbols, binary->image, file.fd, 0, mapping.path));
    binary->symbols.functions.count = MIN(binary->symbols.functions.count, MAX_FUNCTIONS_TRIED);
    return true;
}

void binary_close(struct binary *binary)
{
    symbols_free(&binary->symbols);
    image_release(binary->image);
    maps_free(&binary->maps);
}

static void unwind_from(struct unwinder *unwinder, const struct binary *binary, uint64_t address)
{
    const struct abi *abi = binary->image->abi;
    struct innermost_frame frame = frame_at(abi, BINARY_AT + address, 2 * BINARY_AT + address * 8);
    struct register_numbers numbers = arch_register_numbers(abi);

    frame.registers.values[numbers.frame_pointer] = frame.registers.values[numbers.stack_pointer];
    set_known(&frame.registers, numbers.frame_pointer, address % 4 != 0);
    free(unwinder_walk(unwinder, &binary->view, &frame));
}

void binary_unwind(const struct binary *binary, struct unwinder_options options)
{
    options.warn = check_warning;

    struct unwinder *unwinder = unwinder_new(&options);
    vector_each(function, &binary->symbols.functions)
        unwind_from(unwinder, binary, function->address + function->size / 2);
    unwinder_free(unwinder);
}
