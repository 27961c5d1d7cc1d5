/* Which processes to trace, how to start one, and when to stop. */
#include "cli/options/table.h"

#include <limits.h>

/* pidof separates with spaces, pgrep with newlines, and people with commas. */
struct error *options_add_pids(struct options *options, const char *list)
{
    static const char separators[] = ", \t\r\n";
    auto_free char *copy = xstrdup(list);
    char *rest;

    options->given.pids = true;
    for (char *word = strtok_r(copy, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest)) {
        uint64_t pid;
        if (!parse_number(word, 1, INT_MAX, &pid))
            return error_new("Invalid process id: '%s'", word);
        vector_push(&options->pids, (pid_t)pid);
    }
    return NULL;
}

static struct error *add_pids(struct options *options, struct argument list)
{
    return options_add_pids(options, list.text);
}

static struct error *add_variable(struct options *options, struct argument variable)
{
    vector_push(&options->environment, variable.text);
    return NULL;
}

static struct error *set_detach_on(struct options *options, struct argument syscall)
{
    options->engine.detach_on_exec = strcmp(syscall.text, "execve") == 0;
    return options->engine.detach_on_exec
               ? NULL
               : error_new("Syscall '%s' for -b isn't supported", syscall.text);
}

static struct error *set_daemon(struct options *options, struct argument mode)
{
    static const struct choice modes[] = {{"grandchild", DAEMON_GRANDCHILD},
                                          {"pgroup pgrp", DAEMON_OWN_GROUP},
                                          {"session", DAEMON_OWN_SESSION},
                                          {0}};
    int chosen = DAEMON_GRANDCHILD;
    struct error *error = mode.text ? parse_choice(mode, modes, &chosen) : NULL;

    options->given.daemon.named = true;
    options->daemon = (enum daemon_mode)chosen;
    return error;
}

static const struct choice interruptions[] = {{"anywhere always 1", INTERRUPTION_KILLS},
                                              {"waiting 2", INTERRUPTION_ENDS_TRACE},
                                              {"never 3", INTERRUPTION_IGNORED},
                                              {"never_tstp 4", INTERRUPTION_IGNORED_WITH_STOP},
                                              {0}};

static struct error *set_interruption(struct options *options, struct argument level)
{
    int chosen;
    struct error *error = parse_choice(level, interruptions, &chosen);

    options->interruption = (enum interruption)chosen;
    return error;
}

static struct error *set_call_limit(struct options *options, struct argument limit)
{
    return parse_number(limit.text, 1, INT64_MAX, &options->call_limit) ? NULL
                                                                        : invalid_argument(limit);
}

static struct error *set_duration(struct options *options, struct argument duration)
{
    return parse_duration(duration, &options->duration);
}

SETTER(set_user, user, argument.text)
SETTER(set_argv0, argv0, argument.text)

/* clang-format off */
static const struct option_row rows[] = {
    {'p', "attach", "PID", "attach to a running process; repeat it, or give a list", .apply = add_pids},
    {'f', NULL, NULL, "threads and children too; -ff: a file each, with -o", COUNT(given.follow.letters)},
    {0, "follow-forks", NULL, "as -f", FLAG(given.follow.named)},
    {'F', NULL, NULL, "an old spelling of -f", COUNT(given.old_follow)},
    {0, "for", "DURATION", "detach after this long, such as 10s", .apply = set_duration},
    {0, "syscall-limit", "N", "detach after this many calls", .apply = set_call_limit},
    {'b', "detach-on", "execve", "detach from a process when it runs another program", .apply = set_detach_on},
    {'E', "env", "NAME[=VALUE]", "set a variable for the command, or remove it", .apply = add_variable},
    {'u', "user", "USER", "run the command as this user, or UID:GID", .apply = set_user},
    {0, "argv0", "NAME", "run the command under this name", .apply = set_argv0},
    {'D', NULL, NULL, "trace from a grandchild, so that the command keeps this pid; -DD: in its own process group; -DDD: session", COUNT(given.daemon.letters)},
    {0, "daemonize daemonized daemonised", "[=grandchild|pgroup|session]", "as -D, -DD and -DDD", .apply = set_daemon},
    {'I', "interruptible", "WHEN", "when signals end the trace: anywhere, waiting, never or never_tstp", .apply = set_interruption, .choices = interruptions},
    {0, "kill-on-exit", NULL, "kill the command if trace is killed", FLAG(engine.kill_on_exit)},
};
/* clang-format on */

const struct option_group target_options = {"Processes", rows, COUNT_OF(rows)};
