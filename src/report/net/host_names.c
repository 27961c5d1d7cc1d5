#include "report/net/host_names.h"

#include "report/wording_socket.h"

void host_names_learn(struct host_names *names, const struct lookup *lookup)
{
    auto_buffer struct buffer answer = {0};

    if (!lookup->response || (lookup->type != ns_t_a && lookup->type != ns_t_aaaa))
        return;
    for (struct dns_message rest = *lookup->response; dns_next_answer(&rest, &answer);
         answer.length = 0) {
        __auto_type entry = &names->recent[names->count++ % COUNT_OF(names->recent)];
        free(entry->address);
        free(entry->name);
        entry->address = xstrdup(buffer_text(&answer));
        entry->name = xstrdup(lookup->name);
    }
}

const char *host_names_find(const struct host_names *names, const struct socket_address *address)
{
    auto_buffer struct buffer host = {0};

    if (names->count == 0 || !socket_address_format_host(&host, address))
        return NULL;
    for (size_t age = 1; age <= MIN(names->count, COUNT_OF(names->recent)); age++) {
        __auto_type entry = &names->recent[(names->count - age) % COUNT_OF(names->recent)];
        if (strcmp(entry->address, buffer_text(&host)) == 0)
            return entry->name;
    }
    return NULL;
}

void host_names_free(struct host_names *names)
{
    for (size_t i = 0; i < COUNT_OF(names->recent); i++) {
        free(names->recent[i].address);
        free(names->recent[i].name);
    }
}
