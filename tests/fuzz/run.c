#include "run.h"

#include <sys/wait.h>

static void send_event(struct run *run, struct event event)
{
    event.time = clock_now();
    event.thread = &run->tracee->thread;
    outputs_handle(&run->outputs, &event);
}

void run_start(struct run *run, struct command_line *command, struct tracee *tracee)
{
    run->tracee = tracee;
    CHECK(!outputs_open(&run->outputs, command_begin(command, (struct input){0})));
    send_event(run, (struct event){EVENT_START, .start.cause = START_LAUNCHED});
}

void run_call(struct run *run, struct call call)
{
    struct call running = call;

    running.result = running.error = 0;
    running.began = clock_now();
    send_event(run, (struct event){EVENT_CALL_BEGIN, .call = &running});
    running.state = CALL_RETURNED;
    running.result = call.result;
    running.error = call.error;
    running.ended = clock_now();
    send_event(run, (struct event){EVENT_CALL_END, .call = &running});
}

void run_signal(struct run *run)
{
    siginfo_t signal;

    memcpy(&signal, run->tracee->memory, sizeof signal);
    signal.si_signo = (int)((unsigned)signal.si_signo % (NSIG - 1)) + 1;
    send_event(run, (struct event){EVENT_SIGNAL, .signal = &signal});
}

void run_finish(struct run *run)
{
    send_event(run, (struct event){EVENT_EXIT, .wait_status = W_EXITCODE(1, 0)});
    CHECK(!outputs_close(&run->outputs));
    command_check_output(run->outputs.options);
}
