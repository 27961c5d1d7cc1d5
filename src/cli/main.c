#include "cli/dump.h"
#include "cli/flame.h"
#include "cli/hang.h"
#include "cli/memory.h"
#include "cli/message.h"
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

int main(int argc, char **argv)
{
    struct options options;

    occupy_standard_files();
    bool failed = report_error(options_parse(&options, argc, argv));
    if (!failed && options.action == ACTION_HELP)
        options_print_help(&options, stdout);
    else if (!failed && options.action == ACTION_VERSION)
        puts("trace " PACKAGE_VERSION);
    else if (!failed && options.action == ACTION_DUMP)
        failed = report_error(dump_run(&options));
    else if (!failed && options.action == ACTION_READ_MEMORY)
        failed = report_error(memory_run(&options));
    else if (!failed && options.action == ACTION_HANG)
        failed = report_error(hang_run(&options));
    else if (!failed && options.action == ACTION_MEASURE)
        failed = report_error(profile_run(&options));
    else if (!failed && options.action == ACTION_FLAME)
        failed = report_error(flame_run(&options));
    else if (!failed)
        failed = report_error(session_run(&options));
    options_free(&options);
    return failed || fflush(stdout) != 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
