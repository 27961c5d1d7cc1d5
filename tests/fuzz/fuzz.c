#include "fuzz.h"

#include "base/clock.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>

static nanoseconds elapsed;

/* Time moves on by a step at each clock_now, so that an input always takes the same path. */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    elapsed += clock == CLOCK_MONOTONIC ? MILLISECOND : 0;
    *time = (struct timespec){1 + elapsed / SECOND, elapsed % SECOND};
    return 0;
}

/* Where a file has section names but none is .eh_frame, libdw 0.188 reads all of the file, and
 * libelf then forgets to free the sections that it had read before. */
const char *__lsan_default_suppressions(void)
{
    return "leak:__libelf_set_rawdata_wrlock";
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    elapsed = 0;
    fuzz((struct input){bytes, size});
    return 0;
}

struct input take_part(struct input *input, size_t size)
{
    struct input part = {input->bytes, MIN(size, input->size)};

    input->bytes += part.size;
    input->size -= part.size;
    return part;
}

void take_bytes(struct input *input, void *bytes, size_t size)
{
    struct input part = take_part(input, size);

    memset(mempcpy(bytes, part.bytes, part.size), 0, size - part.size);
}

uint64_t take_number(struct input *input, size_t size)
{
    uint64_t number = 0;

    take_bytes(input, &number, size);
    return number;
}

const struct abi *take_abi(struct input *input)
{
    return &abis[take_number(input, 1) % abi_count];
}

char *take_string(struct input *input)
{
    size_t length = strnlen((const char *)input->bytes, input->size);
    char *text = xcalloc(length + 1, 1);

    take_bytes(input, text, length + 1);
    return text;
}

void memory_file_fill(struct memory_file *file, struct input contents)
{
    if (!*file->path) {
        file->fd = memfd_create("fuzz", MFD_CLOEXEC);
        snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
    }
    CHECK(pwrite(file->fd, contents.bytes, contents.size, 0) == (ssize_t)contents.size);
    CHECK(ftruncate(file->fd, (off_t)contents.size) == 0);
}

void memory_file_read(const struct memory_file *file, struct buffer *out)
{
    size_t size = (size_t)lseek(file->fd, 0, SEEK_END);

    CHECK(pread(file->fd, buffer_extend(out, size), size, 0) == (ssize_t)size);
}

/* Through the sanitizer, since standard error is closed to keep trace's warnings out of the log. */
void fail(const char *fault, const struct buffer *evidence)
{
    auto_buffer struct buffer report = {0};

    buffer_add_format(&report, "FAILED: %s\n", fault);
    for (size_t i = 0; evidence && i < evidence->length; i++) {
        unsigned char byte = evidence->bytes[i];
        buffer_add_format(&report, byte == '\n' || (byte >= ' ' && byte <= '~') ? "%c" : "<%02x>",
                          byte);
    }
    __sanitizer_report_error_summary(buffer_text(&report));
    abort();
}

bool refused(struct error *error)
{
    bool is_error = error != NULL;

    CHECK(!error || *error->message);
    error_free(error);
    return is_error;
}

/* The controls of C1 are two bytes in UTF-8. */
void check_text(const struct buffer *text)
{
    const unsigned char *bytes = (const unsigned char *)text->bytes;

    for (size_t i = 0; i < text->length; i++)
        if ((bytes[i] < ' ' && bytes[i] != '\n' && bytes[i] != '\t') || bytes[i] == 0x7f ||
            (i > 0 && bytes[i - 1] == 0xc2 && bytes[i] >= 0x80 && bytes[i] < 0xa0))
            fail("the text has a control character", text);
}
