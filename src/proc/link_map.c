#include "proc/link_map.h"

#include "proc/memory.h"

/* The fields of struct r_debug and struct link_map, each a word wide. */
enum { DEBUG_VERSION, DEBUG_MAP, DEBUG_HOOK, DEBUG_STATE, DEBUG_BASE, DEBUG_NEXT_NAMESPACE };
enum { LINK_BIAS, LINK_NAME, LINK_DYNAMIC, LINK_NEXT, LINK_FIELDS };

enum {
    STATE_CONSISTENT = 0,
    MAX_NAMESPACES = 64, /* the program can make its lists circular */
    MAX_OBJECTS = 16384,
};

static uint64_t read_field(struct link_map_source source, remote_addr record, size_t field)
{
    uint64_t word = 0;

    memory_peek(source.memory, record + field * source.word_size, &word, source.word_size);
    return word;
}

/* Returns the address of the next. */
static remote_addr add_link(struct link_map_source source, remote_addr link, link_list *links)
{
    uint8_t bytes[LINK_FIELDS * sizeof(uint64_t)] = {0};
    uint64_t fields[LINK_FIELDS] = {0};

    memory_peek(source.memory, link, bytes, LINK_FIELDS * source.word_size);
    for (size_t i = 0; i < LINK_FIELDS; i++)
        memcpy(&fields[i], bytes + i * source.word_size, source.word_size);
    vector_push(links, (struct link){fields[LINK_BIAS], fields[LINK_NAME], fields[LINK_DYNAMIC]});
    return fields[LINK_NEXT];
}

bool link_map_read(struct link_map_source source, link_list *links)
{
    remote_addr debug = source.debug_pointer ? read_field(source, source.debug_pointer, 0) : 0;
    bool consistent = true;

    debug = debug ?: source.r_debug;
    for (size_t i = 0; debug && i < MAX_NAMESPACES; i++) {
        consistent &= (uint32_t)read_field(source, debug, DEBUG_STATE) == STATE_CONSISTENT;
        for (remote_addr link = read_field(source, debug, DEBUG_MAP);
             link && links->count < MAX_OBJECTS;)
            link = add_link(source, link, links);
        debug = (uint32_t)read_field(source, debug, DEBUG_VERSION) >= 2
                    ? read_field(source, debug, DEBUG_NEXT_NAMESPACE)
                    : 0;
    }
    return consistent && links->count > 0;
}
