#include "unit.h"

#include "base/buffer.h"
#include "image/demangle.h"
#include "image/symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

static Dl_info library_with(const char *name)
{
    Dl_info info = {0};

    assert_true(dladdr(dlsym(RTLD_DEFAULT, name), &info));
    return info;
}

TEST(exports_and_imports_agree_with_the_loader)
{
    Dl_info cmocka = library_with("_assert_true");
    auto_close int fd = open(cmocka.dli_fname, O_RDONLY);
    struct image *image;

    assert_null(image_read(fd, &image));
    assert_ptr_equal(image->abi, abis);
    assert_string_equal(image->soname, "libcmocka.so.0");
    assert_int_equal((uintptr_t)cmocka.dli_fbase + image_export(image, "_assert_true")->address,
                     (uintptr_t)cmocka.dli_saddr);
    assert_null(image_export(image, "malloc"));
    assert_true(image_got_entry(image, "malloc")->is_import);
    image_release(image);
}

TEST(a_damaged_file_gives_an_error_or_fewer_symbols)
{
    auto_close int original = open(library_with("_assert_true").dli_fname, O_RDONLY);
    off_t size = lseek(original, 0, SEEK_END);
    size_t readable = 0;
    uint64_t seed = 4;

    for (int round = 0; round < 400; round++) {
        auto_close int copy = memfd_create("damaged", 0);
        size_t length = round % 10 == 0 ? next_random(&seed) % (size_t)size : (size_t)size;
        struct image *image;

        assert_int_equal(sendfile(copy, original, &(off_t){0}, length), length);
        for (int i = 0; i < 40; i++) {
            uint64_t bits = next_random(&seed);
            off_t at = (off_t)(next_random(&seed) % 4096);
            assert_int_equal(pwrite(copy, &bits, 1, i % 2 ? at : size - 1 - at), 1);
        }
        struct error *error = image_read(copy, &image);
        assert_true(!error != !image);
        readable += image && image->exports.count > 0;
        error_free(error);
        image_release(image);
    }
    assert_in_range(readable, 50, 399);
}

/* Damages the section headers, and the end of the file, where the tables and the debug link are. */
static size_t count_damaged_tables(const char *path, uint64_t seed, size_t *read)
{
    auto_close int original = open(path, O_RDONLY);
    size_t size = (size_t)lseek(original, 0, SEEK_END), damaged = 0;
    struct image *image;

    assert_null(image_read(original, &image));
    for (int round = 0; round < 100; round++) {
        auto_close int copy = memfd_create("damaged", 0);
        struct symbols symbols = {0};

        assert_int_equal(sendfile(copy, original, &(off_t){0}, size), size);
        for (int i = 0; i < 20; i++) {
            uint64_t bits = next_random(&seed);
            size_t back = next_random(&seed) % (i % 2 ? 3000 : size / 2);
            assert_int_equal(pwrite(copy, &bits, 1, (off_t)(size - 1 - back)), 1);
        }
        struct error *error = symbols_read(&symbols, image, copy, getpid(), path);
        vector_each(symbol, &symbols.functions) {
            assert_true(strlen(symbol->name) < size);
            symbols_find(&symbols, symbol->address + symbol->size);
        }
        damaged += error != NULL;
        *read += symbols.functions.count > 0;
        error_free(error);
        symbols_free(&symbols);
    }
    image_release(image);
    return damaged;
}

TEST(a_damaged_symbol_table_or_debug_link_gives_fewer_names)
{
    size_t own = 0, stripped = 0;

    assert_in_range(count_damaged_tables("/proc/self/exe", 5, &own), 1, 99);
    assert_in_range(own, 50, 100);
    count_damaged_tables(library_with("_assert_true").dli_fname, 6, &stripped);
    assert_int_equal(stripped, 100);
}

TEST(a_damaged_name_is_demangled_or_left_alone)
{
    static const char *const names[] = {
        "_ZNSt6vectorIS_IiSaIiEESaIS1_EE9push_backERKS1_",
        "_ZN5names6shapes4area17h0123456789abcdefE",
        "_RINvNtCs1234_4core3ptr13drop_in_placeNtNtB4_3fmt5ErrorEB4_",
    };
    size_t demangled = 0;
    uint64_t seed = 7;

    for (size_t round = 0; round < 6000; round++) {
        auto_free char *name = xstrdup(names[round % COUNT_OF(names)]);
        size_t length = strlen(name);

        for (size_t i = 0; i < round % 4; i++) {
            char letter = name[next_random(&seed) % length];
            name[2 + next_random(&seed) % (length - 2)] = letter;
        }
        auto_free char *result = demangle(name, true);
        demangled += result != NULL;
    }
    assert_in_range(demangled, 1500, 5999);
}

/* f(A<int, int>, A<that, that>, ...): each parameter is twice as long as the last. */
static char *demangle_doublings(size_t count)
{
    auto_buffer struct buffer name = {0};

    buffer_add(&name, "_Z1f1AIiiE");
    for (size_t i = 0; i < count; i++)
        buffer_add_format(&name, "S_IS%zX_S%zX_E", i, i);
    return demangle(buffer_text(&name), true);
}

TEST(a_name_that_would_take_over_16_kib_stays_mangled)
{
    auto_free char *longest = demangle_doublings(8);

    assert_non_null(longest);
    assert_in_range(strlen(longest), 8 << 10, 16 << 10);
    assert_null(demangle_doublings(9));
    assert_null(demangle_doublings(16));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exports_and_imports_agree_with_the_loader),
        cmocka_unit_test(a_damaged_file_gives_an_error_or_fewer_symbols),
        cmocka_unit_test(a_damaged_symbol_table_or_debug_link_gives_fewer_names),
        cmocka_unit_test(a_damaged_name_is_demangled_or_left_alone),
        cmocka_unit_test(a_name_that_would_take_over_16_kib_stays_mangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
