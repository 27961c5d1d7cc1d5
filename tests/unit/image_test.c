#include "unit.h"

#include "image/image.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exports_and_imports_agree_with_the_loader),
        cmocka_unit_test(a_damaged_file_gives_an_error_or_fewer_symbols),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
