#include "cli/omissions.h"

#include "cli/message.h"

#ifndef STATIC_BINARY
#define STATIC_BINARY 0
#endif
#ifndef WITHOUT_ZYDIS
#define WITHOUT_ZYDIS 0
#endif

#define LACKS_ZYDIS "this static binary was built without Zydis"

void omissions_print(FILE *out)
{
    if (STATIC_BINARY)
        fputs("This static binary leaves out:\n"
              "  --otlp, which needs libcurl; --format=otlp writes the same to a file\n"
              "  users and groups that are not in /etc/passwd and /etc/group\n"
              "  stacks past the rare frames that need libunwind\n",
              out);
    if (WITHOUT_ZYDIS)
        fputs("  library calls, --fast, --heap-check and --leaks=heap, which need Zydis\n"
              "  stacks past code with no unwind tables, which need it too\n",
              out);
}

static struct error *do_without_zydis(struct options *options)
{
    if (options->heap_check)
        return error_new("cannot do --heap-check: " LACKS_ZYDIS);
    if (options->heap.leaks)
        return error_suggest(error_new("cannot find heap leaks: " LACKS_ZYDIS),
                             "--leaks=fd works without it");
    if (options_trace_libraries(options))
        return error_new("cannot trace library calls: " LACKS_ZYDIS);
    if (options->fast)
        message("--fast: tracing the ordinary way: " LACKS_ZYDIS);
    options->fast = false;
    return NULL;
}

struct error *omissions_settle(struct options *options)
{
    if (options->action == ACTION_TRACE && STATIC_BINARY && options->timeline.spans.url)
        return error_suggest(error_new("--otlp needs libcurl, which a static binary cannot load"),
                             "write a file with --format=otlp");
    return options->action == ACTION_TRACE && WITHOUT_ZYDIS ? do_without_zydis(options) : NULL;
}
