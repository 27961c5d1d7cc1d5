#include "cli/complete.h"
#include "cli/dump.h"
#include "cli/flame.h"
#include "cli/hang.h"
#include "cli/memory.h"
#include "cli/message.h"
#include "cli/omissions.h"
#include "cli/profile.h"
#include "cli/session.h"

#include <fcntl.h>

/* Otherwise a file of ours could become standard error. The program finds them closed as before. */
static void occupy_standard_files(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) != fd)
            exit(EXIT_FAILURE);
}

static struct error *act(const struct options *options)
{
    switch (options->action) {
    case ACTION_TRACE:
        return session_run(options);
    case ACTION_HANG:
        return hang_run(options);
    case ACTION_DUMP:
        return dump_run(options);
    case ACTION_READ_MEMORY:
        return memory_run(options);
    case ACTION_MEASURE:
        return profile_run(options);
    case ACTION_FLAME:
        return flame_run(options);
    case ACTION_COMPLETE:
        complete_print(options->command ?: (char *[]){"", NULL});
        break;
    case ACTION_OVERVIEW:
        options_print_overview(stdout);
        break;
    case ACTION_HELP:
        options_print_help(options, stdout);
        break;
    case ACTION_VERSION:
        puts("trace " PACKAGE_VERSION);
        omissions_print(stdout);
        break;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    struct options options;

    occupy_standard_files();
    bool failed = report_error(options_parse(&options, argc, argv) ?: omissions_settle(&options) ?: act(&options));
    options_free(&options);
    return failed || fflush(stdout) != 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
