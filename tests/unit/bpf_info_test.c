/* What the kernel tells about BPF objects. A probe would have to make real ones. */
#include "unit.h"

#include "desc/lookup.h"
#include "output/text_value.h"
#include "recording.h"

enum { GET_INFO_BY_FD = 15, MAP_FD = 4, PROGRAM_FD = 5, OTHER_FD = 6 };
enum { INFO_OFFSET = 256, LIST_OFFSET = 1024 };

static bool bpf_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                     struct buffer *out)
{
    const int64_t boot_time = 1500000000;

    (void)source, (void)phase;
    if (fact == FACT_BOOT_TIME) {
        buffer_add_bytes(out, &boot_time, sizeof boot_time);
        return true;
    }
    if (fact != FACT_FD_PATH || key == fact_key(0, OTHER_FD))
        return false;
    buffer_add(out, key == fact_key(0, MAP_FD) ? "anon_inode:bpf-map" : "anon_inode:bpf-prog");
    return true;
}

static void assert_info(uint32_t fd, const uint32_t *before, const uint32_t *after, uint32_t size,
                        const char *expected)
{
    static struct recording recording = {.source = {recording_read, bpf_fact}, .captured = true};
    const uint32_t request[] = {fd, size, MEMORY_AT + INFO_OFFSET, 0}, list[] = {0x95, 0};
    struct call call = {.abi = abis,
                        .desc = abi_syscall_by_name(abis, "bpf"),
                        .name = "bpf",
                        .register_count = SYSCALL_ARGUMENTS,
                        .registers = {GET_INFO_BY_FD, MEMORY_AT, sizeof request}};
    struct decode_pool pool = {.options = {.string_limit = 4, .verbose = true, .all_fields = true}};
    auto_buffer struct buffer text = {0};

    for (enum phase phase = PHASE_ENTRY; phase <= PHASE_EXIT; phase++) {
        memcpy(recording.memory[phase], request, sizeof request);
        memcpy(recording.memory[phase] + INFO_OFFSET, phase == PHASE_ENTRY ? before : after, size);
    }
    memcpy(recording.memory[PHASE_EXIT] + LIST_OFFSET, list, sizeof list);

    struct decoded_call *decoded = decode_call_begin(&pool, &call, &recording.source);
    call.state = CALL_RETURNED;
    decode_call_end(decoded, &recording.source);

    const struct value *fields = value_child(value_child(decoded->arguments, "attr"), "info");
    text_add_value(&text, &(struct text_style){0}, value_child(fields, "info"));
    assert_string_equal(buffer_text(&text), expected);
    decode_call_release(&pool, decoded);
    decode_pool_free(&pool);
}

TEST(a_map_shows_the_fields_that_fit)
{
    static const uint32_t before[10], after[10] = {2, 7, 4, 8, 1, 0, 'm'};

    assert_info(MAP_FD, before, after, sizeof after,
                "{type=BPF_MAP_TYPE_ARRAY, id=7, key_size=4, value_size=8, max_entries=1, "
                "map_flags=0, name=\"m\"}");
    assert_info(OTHER_FD, before, after, sizeof after, "0x10100");
}

TEST(a_program_has_as_much_of_each_list_as_there_was_room_for)
{
    enum { LIST = MEMORY_AT + LIST_OFFSET };
    static const uint32_t before[20] = {[5] = 8, [8] = LIST, [13] = 2, LIST};
    static const uint32_t after[20] = {
        1, 7, [5] = 16, [8] = LIST, [10] = 600000000, [13] = 1, LIST, 0, 'p'};

    assert_info(PROGRAM_FD, before, after, sizeof after,
                "{type=BPF_PROG_TYPE_SOCKET_FILTER, id=7, "
                "tag=\"\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\", jited_prog_len=0, "
                "jited_prog_insns=NULL, xlated_prog_len=8 => 16, "
                "xlated_prog_insns=[{code=BPF_JMP|BPF_K|BPF_EXIT, dst_reg=BPF_REG_0, "
                "src_reg=BPF_REG_0, off=0, imm=0}], "
                "load_time=600000000 /* 1970-01-01T00:00:02+0000 */, created_by_uid=0, "
                "nr_map_ids=2 => 1, map_ids=[149], name=\"p\"}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_shows_the_fields_that_fit),
        cmocka_unit_test(a_program_has_as_much_of_each_list_as_there_was_room_for),
    };

    setenv("TZ", "UTC", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
