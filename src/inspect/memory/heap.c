#include "inspect/memory/heap.h"

#include "inspect/memory/free_lists.h"

enum { MAX_LANDMARKS = 1 << 14, MIN_STRIDE = CHUNK_WINDOW_SIZE / 2, MAX_CACHES = 1 << 16 };

/* Before the first chunk come an arena's own data, or a static program's thread-local variables. */
enum { MAX_PREAMBLE = 64 << 10, MAX_HEADER_SIZE = 64 };

/* Other data may pass for a few chunks. */
enum { CONVINCING_COUNT = 8 };

bool heap_of_arena(struct snapshot *snapshot, remote_addr address, struct heap *heap)
{
    size_t word = snapshot->abi->word_size;
    uint64_t limit = arena_heap_limit(word);
    remote_addr start = address / limit * limit;
    const struct mapping *mapping = maps_find(&snapshot->maps, start);

    if (!mapping || !mapping->writable || mapping->inode != 0)
        return false;

    remote_addr arena = snapshot_word(snapshot, start, word);
    if (arena % limit == 0 || arena % limit > MAX_HEADER_SIZE)
        return false;

    uint64_t size = snapshot_word(snapshot, start + 2 * word, word);
    uint64_t writable_size = snapshot_word(snapshot, start + 3 * word, word);
    *heap = (struct heap){{start, start + size}, arena, .is_certain = true};
    return address - start < size && size % MIN_PAGE_SIZE == 0 && size <= writable_size &&
           writable_size <= limit;
}

static bool fits(struct chunk chunk, remote_addr end)
{
    return chunk.size != 0 && chunk.size % CHUNK_ALIGNMENT == 0 &&
           !(chunk.flags & CHUNK_IS_MAPPED) && chunk.size <= end - chunk.start;
}

static bool agrees(struct chunk chunk, struct chunk next)
{
    return (next.flags & CHUNK_FOLLOWS_USED) || next.previous_size == chunk.size;
}

/* A heap that has been left for a new one ends with a tiny chunk and an empty one. With narrow
 * words, the size of the last chunk is not aligned. */
static bool is_last(struct chunk chunk, remote_addr end)
{
    return chunk.size != 0 && !(chunk.flags & CHUNK_IS_MAPPED) && chunk.size <= end - chunk.start &&
           end - chunk.start - chunk.size <= CHUNK_ALIGNMENT;
}

/* Returns how many chunks it passed. */
static size_t walk_from(struct heap *heap, struct chunk_reader *reader, struct chunk chunk)
{
    remote_addr end = heap->room.end, next_landmark = 0;
    uint64_t stride = MAX(MIN_STRIDE, (end - chunk.start) / MAX_LANDMARKS);
    size_t count = 0;

    heap->chunks.start = chunk.start;
    heap->landmarks.count = heap->maybe_caches.count = heap->top = 0;
    for (; !is_last(chunk, end) && fits(chunk, end); count++) {
        struct chunk next = chunk_read_ahead(reader, chunk.start + chunk.size);
        if (chunk.start >= next_landmark) {
            vector_push(&heap->landmarks, chunk.start);
            next_landmark = chunk.start + stride;
        }
        if (chunk_may_be_thread_cache(chunk, reader->word) && heap->maybe_caches.count < MAX_CACHES)
            vector_push(&heap->maybe_caches, chunk);
        if (!agrees(chunk, next))
            next.size = 0;
        chunk = next;
    }
    if (is_last(chunk, end))
        heap->top = chunk.start;
    heap->chunks.end = heap->top ? end : chunk.start;
    return count;
}

/* The first chunk is nearly always a thread's cache, which vouches for a heap that is damaged. */
void heap_walk(struct heap *heap, struct chunk_reader *reader)
{
    uint64_t preamble = MIN(MAX_PREAMBLE, heap->room.end - heap->room.start);

    for (remote_addr at = chunk_align(heap->room.start, reader->word);
         at - heap->room.start < preamble; at += CHUNK_ALIGNMENT) {
        struct chunk first = chunk_read_ahead(reader, at);
        if (first.size == 0 || first.previous_size != 0 || !(first.flags & CHUNK_FOLLOWS_USED))
            continue;

        size_t count = walk_from(heap, reader, first);
        bool has_cache =
            chunk_may_be_thread_cache(first, reader->word) && (heap->is_certain || count > 1);
        if (count > 0 &&
            (heap->top || has_cache || (heap->is_certain && count >= CONVINCING_COUNT)))
            return;
        if (count >= CONVINCING_COUNT)
            break;
    }
    heap->chunks = (struct extent){0};
    heap->maybe_caches.count = heap->top = 0;
}

void heap_free(struct heap *heap)
{
    vector_free(&heap->landmarks);
    vector_free(&heap->maybe_caches);
}

static remote_addr landmark_before(const struct heap *heap, remote_addr address)
{
    size_t count = vector_partition(landmark, &heap->landmarks, *landmark <= address);

    return heap->landmarks.items[MAX(count, 1) - 1];
}

/* Searches mostly come in order of address, so each may go on from the last. */
bool heap_find(struct heap *heap, struct chunk_reader *reader, remote_addr address,
               struct chunk *chunk)
{
    remote_addr inside = address - reader->word;

    if (extent_compare(inside, heap->chunks) != 0)
        return false;

    remote_addr at = landmark_before(heap, inside);
    if (heap->last_found.start > at && heap->last_found.start <= inside)
        at = heap->last_found.start;
    if (heap->last_found.end > at && heap->last_found.end <= inside)
        at = heap->last_found.end;
    for (*chunk = chunk_read_ahead(reader, at);
         chunk->size != 0 && inside - chunk->start >= chunk->size;)
        *chunk = chunk_read_ahead(reader, chunk->start + chunk->size);
    heap->last_found = (struct extent){chunk->start, chunk->start + chunk->size};
    return chunk->size != 0 && address >= chunk->start + 2 * reader->word;
}
