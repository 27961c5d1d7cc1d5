/* The parts of profiling that real programs cannot be relied on to reach. */
#include "flame/graph.h"
#include "sample/code_map.h"
#include "sample/counters.h"
#include "sample/perf_map.h"
#include "unit.h"

#include <sys/stat.h>

static struct totals multiplexed_totals(void)
{
    struct totals totals = {.access = PERF_FULL, .wall_time = SECOND};

    totals.counts[COUNTER_CYCLES] = perf_scale((struct perf_reading){1000, 400, 100});
    totals.counts[COUNTER_INSTRUCTIONS] = perf_scale((struct perf_reading){6000, 400, 400});
    totals.counts[COUNTER_BRANCHES] = perf_scale((struct perf_reading){200, 400, 400});
    totals.counts[COUNTER_BRANCH_MISSES] = perf_scale((struct perf_reading){5, 400, 200});
    totals.counts[COUNTER_CACHE_MISSES] = perf_scale((struct perf_reading){0, 400, 0});
    return totals;
}

TEST(multiplexed_counters_are_scaled_and_absent_ones_are_not_zero)
{
    static const char *const lines[] = {
        " 4,000  cycles            scaled from 25% of the time\n",
        " 6,000  instructions\n",
        " 1.50  IPC\n",
        " not supported  cache references\n",
        " not counted  cache misses\n",
        " 10  branch misses     5.00% of branches, scaled from 50% of the time\n"};
    struct totals totals = multiplexed_totals();
    auto_buffer struct buffer text = {0}, json = {0};

    totals_write_text(&totals, "app", &text);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_non_null(strstr(buffer_text(&text), lines[i]));
    totals_write_json(&totals, &json);
    assert_non_null(
        strstr(buffer_text(&json),
               "\"cycles\":4000,\"instructions\":6000,\"cache_references\":null,"
               "\"cache_misses\":null,\"branches\":200,\"branch_misses\":10,\"ipc\":1.5,"
               "\"user_mode_only\":false,"
               "\"scaled\":{\"cycles\":0.25,\"branch_misses\":0.5}}"));
}

TEST(a_mapping_replaces_just_what_it_covers)
{
    enum { SIZE = 64 };
    struct code_map *code = code_map_new(1);
    struct {
        uint64_t inode, offset;
    } expected[SIZE] = {0};
    uint64_t seed = 8;

    for (uint64_t inode = 1; inode < 500; inode++) {
        uint64_t start = next_random(&seed) % SIZE, length = 1 + next_random(&seed) % 12;
        struct mapping added = {start, MIN(start + length, SIZE), next_random(&seed) % 99, inode};

        code_map_add(code, added);
        for (remote_addr at = 0; at < SIZE; at++) {
            const struct mapping *found = maps_find(&code->maps, at);

            if (at >= added.start && at < added.end) {
                expected[at].inode = inode;
                expected[at].offset = added.offset + at - start;
            }
            assert_int_equal(found ? found->inode : 0, expected[at].inode);
            assert_int_equal(found ? found->offset + at - found->start : 0, expected[at].offset);
        }
    }
    code_map_release(code);
}

/* A process whose root is a directory of ours. */
struct runtime {
    struct code_map *code;
    struct perf_map map;
    char *directory, *path;
};

static int start_runtime(void **state)
{
    struct runtime *runtime = *state = NEW(struct runtime);
    char root[] = "/tmp/sample_test.XXXXXX";

    runtime->code = code_map_new(7);
    free(runtime->code->root_path);
    runtime->code->root_path = xstrdup(mkdtemp(root));
    runtime->directory = xasprintf("%s/tmp", root);
    runtime->path = xasprintf("%s/tmp/perf-7.map", root);
    return mkdir(runtime->directory, 0700);
}

static int end_runtime(void **state)
{
    auto_free struct runtime *runtime = *state;
    int status =
        unlink(runtime->path) | rmdir(runtime->directory) | rmdir(runtime->code->root_path);

    perf_map_free(&runtime->map);
    code_map_release(runtime->code);
    free(runtime->directory);
    free(runtime->path);
    return status;
}

static void publish(struct runtime *runtime, const char *mode, const char *text)
{
    FILE *file = fopen(runtime->path, mode);

    fputs(text, file);
    fclose(file);
    perf_map_update(&runtime->map, runtime->code);
}

static void a_perf_map_may_grow_or_be_written_anew(void **state)
{
    struct runtime *runtime = *state;

    publish(runtime, "w", "3ff0 20 old one\r\nnonsense\n0 ffffffffffffffff all\n4000 8 ne");
    assert_string_equal(perf_map_find(&runtime->map, 0x4004), "old one");
    assert_null(perf_map_find(&runtime->map, 0x4010));
    publish(runtime, "a", "wer\n");
    assert_string_equal(perf_map_find(&runtime->map, 0x4004), "newer");
    assert_string_equal(perf_map_find(&runtime->map, 0x4008), "old one");
    publish(runtime, "w",
            "0x0000000000005000 0x0000000000000010 void Main.run(int, int, int, int)\n");
    assert_string_equal(perf_map_find(&runtime->map, 0x500f), "void Main.run(int, int, int, int)");
    assert_null(perf_map_find(&runtime->map, 0x4004));
}

static void a_perf_map_must_be_a_file_and_no_older_than_its_process(void **state)
{
    struct runtime *runtime = *state;

    runtime->code->born = clock_read(CLOCK_REALTIME) + 60 * SECOND;
    publish(runtime, "w", "1000 10 stale\n");
    assert_null(perf_map_find(&runtime->map, 0x1000));
    assert_int_equal(unlink(runtime->path) | mkfifo(runtime->path, 0600), 0);
    perf_map_update(&runtime->map, runtime->code);
    assert_null(perf_map_find(&runtime->map, 0x1000));
}

static struct flame_node *callee(struct flame_graph *graph, struct flame_node *caller,
                                 const char *name)
{
    return flame_child(graph, caller, flame_frame(graph, FRAME_USER, name, ""));
}

TEST(a_full_graph_keeps_its_stacks_and_marks_where_new_ones_leave_them)
{
    struct flame_graph *graph = flame_graph_new((struct flame_measure){0}, "");
    struct flame_node *top = callee(graph, graph->root, "main");
    struct flame_node *first = callee(graph, top, "first"), *second = callee(graph, top, "second");

    assert_non_null(arena_alloc(&graph->arena, MAX_FLAME_GRAPH_SIZE));
    assert_ptr_equal(callee(graph, top, "first"), first);
    assert_ptr_equal(callee(graph, top, "second"), second);

    struct flame_node *mark = callee(graph, top, "third");
    assert_string_equal(mark->frame->name, "[too many stacks]");
    assert_ptr_equal(mark->parent, top);
    assert_ptr_equal(callee(graph, top, "fourth"), mark);
    assert_ptr_equal(callee(graph, mark, "deeper"), mark);
    flame_graph_free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiplexed_counters_are_scaled_and_absent_ones_are_not_zero),
        cmocka_unit_test(a_mapping_replaces_just_what_it_covers),
        cmocka_unit_test_setup_teardown(a_perf_map_may_grow_or_be_written_anew, start_runtime,
                                        end_runtime),
        cmocka_unit_test_setup_teardown(a_perf_map_must_be_a_file_and_no_older_than_its_process,
                                        start_runtime, end_runtime),
        cmocka_unit_test(a_full_graph_keeps_its_stacks_and_marks_where_new_ones_leave_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
