#include "inspect/memory/free_lists.h"

#include "inspect/memory/scan.h"

enum { MAX_LISTED = 1 << 18, PAGE_BITS = 12 };

/* An arena begins with a lock and two flags. Its fast bins follow, and then its top chunk. */
enum { ARENA_HEAD_SIZE = 3 * sizeof(int32_t) };

static size_t fast_bin_count(size_t word)
{
    return word == sizeof(uint64_t) ? 10 : 11;
}

static uint64_t size_of_bin(size_t index, size_t word)
{
    return 4 * word + index * CHUNK_ALIGNMENT;
}

/* Since glibc 2.32, a link is mixed with its own address. */
static remote_addr unmix(remote_addr block, uint64_t link)
{
    return link ^ block >> PAGE_BITS;
}

/* Before that, a cached block could be told by its second word, which pointed to the cache. */
bool chunk_may_be_listed(struct chunk_reader *reader, struct chunk chunk)
{
    struct snapshot *snapshot = reader->snapshot;
    size_t word = snapshot->abi->word_size;
    remote_addr block = chunk.start + 2 * word;

    if (chunk.size >= size_of_bin(THREAD_CACHE_BINS, word))
        return false;

    struct word_pair links = chunk_read_words(reader, block);
    remote_addr next = unmix(block, links.first), cache = links.second;
    if (next == 0 || (next % (2 * word) == 0 && maps_find(&snapshot->maps, next)))
        return true;
    return cache % CHUNK_ALIGNMENT == 0 && maps_find(&snapshot->maps, cache) &&
           chunk_may_be_thread_cache(chunk_read(snapshot, cache - 2 * word), word);
}

static bool is_block_of_size(struct snapshot *snapshot, remote_addr block, uint64_t size)
{
    size_t word = snapshot->abi->word_size;

    return block % CHUNK_ALIGNMENT == 0 && chunk_read(snapshot, block - 2 * word).size == size;
}

/* to_block: from where the list's links point. */
static void add_list(struct free_lists *lists, remote_addr first, uint64_t size, size_t to_block)
{
    struct snapshot *snapshot = lists->snapshot;

    for (remote_addr block = first + to_block; lists->blocks.count < MAX_LISTED &&
                                               !map_get(&lists->blocks, block) &&
                                               is_block_of_size(snapshot, block, size);) {
        uint64_t link = snapshot_word(snapshot, block, snapshot->abi->word_size);
        map_put(&lists->blocks, block, lists);
        block =
            (maps_find(&snapshot->maps, unmix(block, link)) ? unmix(block, link) : link) + to_block;
    }
}

void free_lists_add_thread_cache(struct free_lists *lists, struct chunk chunk)
{
    char bytes[THREAD_CACHE_BINS * (sizeof(uint16_t) + sizeof(uint64_t))];
    size_t word = lists->snapshot->abi->word_size, size = chunk.size - CHUNK_ALIGNMENT;
    size_t count_size = size / THREAD_CACHE_BINS - word;
    remote_addr heads[THREAD_CACHE_BINS] = {0};

    if (!snapshot_read(lists->snapshot, chunk.start + 2 * word, bytes, size))
        return;
    for (size_t i = 0; i < THREAD_CACHE_BINS; i++) {
        uint16_t count = 0;
        memcpy(&count, bytes + i * count_size, count_size);
        memcpy(&heads[i], bytes + THREAD_CACHE_BINS * count_size + i * word, word);
        if ((count == 0) != (heads[i] == 0) ||
            (heads[i] != 0 && !is_block_of_size(lists->snapshot, heads[i], size_of_bin(i, word))))
            return;
    }
    for (size_t i = 0; i < THREAD_CACHE_BINS; i++)
        if (heads[i] != 0)
            add_list(lists, heads[i], size_of_bin(i, word), 0);
}

void free_lists_add_arena(struct free_lists *lists, remote_addr arena)
{
    struct snapshot *snapshot = lists->snapshot;
    size_t word = snapshot->abi->word_size;

    for (size_t i = 0; i < fast_bin_count(word); i++) {
        remote_addr first =
            snapshot_word(snapshot, arena + align_up(ARENA_HEAD_SIZE, word) + i * word, word);
        uint64_t size = (i + 2) * 2 * word;
        if (first != 0)
            add_list(lists, first, size, 2 * word);
    }
}

struct arena_search {
    struct scan scan;
    struct free_lists *lists;
};

static void on_top_found(struct scan *scan, remote_addr address, uint64_t value UNUSED)
{
    size_t word = scan->snapshot->abi->word_size;

    free_lists_add_arena(CONTAINER_OF(scan, struct arena_search, scan)->lists,
                         address - fast_bin_count(word) * word - align_up(ARENA_HEAD_SIZE, word));
}

void free_lists_add_main_arena(struct free_lists *lists, remote_addr top)
{
    struct arena_search search = {{lists->snapshot, {top, top + 1}, on_top_found}, lists};

    vector_each(mapping, &lists->snapshot->maps.mappings)
        if (mapping->inode != 0 && mapping->writable && !mapping->shared)
            scan_mapping(&search.scan, mapping);
}

bool free_lists_have(const struct free_lists *lists, struct chunk chunk)
{
    return lists->blocks.count >= MAX_LISTED ||
           map_get(&lists->blocks, chunk.start + 2 * (size_t)lists->snapshot->abi->word_size);
}
