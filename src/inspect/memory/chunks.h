/* The chunks in which glibc's malloc keeps its blocks. A chunk begins with two words: the size of
 * the one before if that is free, and its own size, with flags. Its block follows, and takes the
 * first word of the next chunk too. */
#ifndef INSPECT_MEMORY_CHUNKS_H
#define INSPECT_MEMORY_CHUNKS_H

#include "inspect/snapshot.h"

enum { CHUNK_ALIGNMENT = 16, CHUNK_WINDOW_SIZE = 32 << 10 };

enum chunk_flag { CHUNK_FOLLOWS_USED = 1 << 0, CHUNK_IS_MAPPED = 1 << 1, CHUNK_FLAGS = 7 };

struct chunk {
    remote_addr start;
    uint64_t size; /* 0 if it cannot be read */
    uint64_t previous_size;
    unsigned flags;
};

struct chunk_reader {
    struct snapshot *snapshot;
    size_t word;
    remote_addr start; /* of the window */
    size_t size;
    char *window; /* of CHUNK_WINDOW_SIZE */
};

static inline struct chunk chunk_from_words(remote_addr start, uint64_t first, uint64_t second)
{
    return (struct chunk){start, second & ~(uint64_t)CHUNK_FLAGS, first, second & CHUNK_FLAGS};
}

/* For one here and there. */
static inline struct chunk chunk_read(struct snapshot *snapshot, remote_addr start)
{
    size_t word = snapshot->abi->word_size;
    uint64_t first = 0, second = 0;
    char bytes[2 * sizeof first];

    if (snapshot_read(snapshot, start, bytes, 2 * word)) {
        memcpy(&first, bytes, word);
        memcpy(&second, bytes + word, word);
    }
    return chunk_from_words(start, first, second);
}

struct word_pair {
    uint64_t first, second;
};

/* For a walk, which is as fast as this is. Both are 0 if they cannot be read. */
static inline struct word_pair chunk_read_words(struct chunk_reader *reader, remote_addr start)
{
    struct word_pair wide;
    uint32_t narrow[2];

    if (start - reader->start >= reader->size ||
        start - reader->start + sizeof wide > reader->size) {
        reader->start = start / MIN_PAGE_SIZE * MIN_PAGE_SIZE;
        reader->size = reader->snapshot->read(reader->snapshot, reader->start, reader->window,
                                              CHUNK_WINDOW_SIZE);
        if (start - reader->start + 2 * reader->word > reader->size)
            return (struct word_pair){0};
    }
    if (reader->word == sizeof(uint64_t)) {
        memcpy(&wide, reader->window + (start - reader->start), sizeof wide);
        return wide;
    }
    memcpy(narrow, reader->window + (start - reader->start), sizeof narrow);
    return (struct word_pair){narrow[0], narrow[1]};
}

static inline struct chunk chunk_read_ahead(struct chunk_reader *reader, remote_addr start)
{
    struct word_pair header = chunk_read_words(reader, start);

    return chunk_from_words(start, header.first, header.second);
}

/* Where the first chunk at or after an address can be: it is blocks that are aligned. */
static inline remote_addr chunk_align(remote_addr address, size_t word)
{
    return align_up(address + 2 * word, CHUNK_ALIGNMENT) - 2 * word;
}

#endif
