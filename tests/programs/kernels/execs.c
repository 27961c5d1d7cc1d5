/* execs always|once: execs from a thread, which then takes over the leader's id. With once, that is
 * when a tracer has seized the leader and has yet to reach that thread, and the new program idles.
 */
#include "../../torture/check.h"

enum { BYSTANDERS = 100 };

static void *replace(void *scene)
{
    execl(SELF, "execs", scene, NULL);
    fail(__FILE__, __LINE__, "execl");
}

static void *replace_when_seized(void *argument)
{
    int status = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    char text[PAGE] = "";

    dprintf(STDOUT_FILENO, "ready %d\n", getpid());
    do
        CHECK(pread(status, text, sizeof text - 1, 0) > 0);
    while (strstr(text, "TracerPid:\t0"));
    return replace("idle");
}

static void *idle(void *argument)
{
    pause();
    return argument;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (strcmp(argv[1], "always") == 0)
        join_thread(start_thread(replace, argv[1]));
    if (strcmp(argv[1], "once") == 0) {
        for (int i = 0; i < BYSTANDERS; i++)
            start_thread(idle, NULL);
        join_thread(start_thread(replace_when_seized, NULL));
    }
    dprintf(STDOUT_FILENO, "replaced\n");
    return pause();
}
