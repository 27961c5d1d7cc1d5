#!/usr/bin/env bats
# The options for how a command starts, and for when a trace ends.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "-E and --argv0 are for the command alone" {
    run -0 env -i A=1 B=2 PATH="$PATH" "$TRACE" -o log -E A=3 -E B -E C= -E PATH=/nowhere env
    [[ $output == $'A=3\nPATH=/nowhere\nC=' ]]
    [[ $(trace -o log --argv0=other sh -c 'echo "$0"') == other ]]
}

@test "-u takes the user's groups and drops ours" {
    need_root
    [[ $(setpriv --groups 5,6 "$TRACE" -o log -u nobody id) == "$(id nobody)" ]]
    [[ $(setpriv --groups 5,6 "$TRACE" -o log -u 12345:54321 -e open id) == "uid=12345 gid=54321 groups=54321" ]]
    [[ $(trace -o log -u nobody -e open grep NoNewPrivs /proc/self/status) == *$(status_field $$ NoNewPrivs) ]]
    run -1 trace_as_nobody -u root true
    [[ $output == "./trace: You must be root to use the -u/--username option" ]]
}

@test "a user that cannot be taken is an error, and the command does not run" {
    unshare --user --map-root-user true || skip "needs user namespaces"
    run -1 unshare --user --map-root-user "$TRACE" -o log -u 5:5 touch ran
    [[ $output == "$TRACE: setgroups: Operation not permitted" && ! -e ran ]]
}

stat_field() {
    sed 's/.*) //' "/proc/$1/stat" | cut -d ' ' -f "$2"
}

@test "under -D the command keeps our process, and the tracer stands as far off as asked" {
    local group=3 session=4 relations=""

    for option in -D -DD -DDD; do
        start "$TRACE" "$option" -o log -e trace=exit_group sh -c 'echo "ready $$"; until [ -e go ]; do sleep 0.02; done; exit 7' >out
        await_ready
        ((target == started))
        tracer=$(status_field "$target" TracerPid)
        for field in $group $session; do
            relations+=$(($(stat_field "$tracer" "$field") == $(stat_field "$target" "$field")))
        done
        touch go
        finish "$started"
        ((status == 7))
        eventually grep -qx '+++ exited with 7 +++' log
        rm go out
    done
    [[ $relations == 110100 ]]
}

@test "under -D the command has no child of ours, and an error still comes first" {
    run -0 trace -D -o '|cat >log' python3 -c '
import os
try: print(os.wait())
except ChildProcessError: print("none")'
    [[ $output == none ]]
    run -1 trace -D -o no/log touch ran
    [[ $output == "$TRACE: Can't fopen 'no/log': No such file or directory" && ! -e ran ]]
}

launch_worker() {
    start "$TRACE" "$@" "$BIN/worker" >out 2>log
    tracer=$started
    await_ready
}

@test "-I anywhere dies alone, waiting passes the signal on, and never ignores it" {
    launch_worker -I anywhere -o log
    kill -TERM "$tracer"
    finish "$tracer"
    ((status == 143))
    eventually is_untraced "$target"
    worker_is_unharmed

    launch_worker -I waiting -o log
    kill -TERM "$tracer"
    eventually has_ended "$target"

    launch_worker -I never_tstp
    kill -TERM "$tracer"
    kill -TSTP "$tracer"
    worker_is_unharmed
    finish "$tracer"
    ((status == 0))
}

@test "--kill-on-exit kills the command with either process of ours" {
    for victim in 'echo "$tracer"' 'pgrep -P "$tracer"'; do
        launch_worker --kill-on-exit -f -o log
        kill -KILL "$(eval "$victim")"
        eventually has_ended "$target"
        rm out
    done
}

@test "but not when the trace ends as it should" {
    mkfifo input
    exec 9<>input
    trace --kill-on-exit --for 300ms -o log "$BIN/blocker" epoll <input >out
    await_ready
    is_untraced "$target"
    echo >&9
    eventually grep -qx 'result 1' out
}

@test "-b execve and --syscall-limit detach as strace does" {
    same_output "$ANY_NUMBER; s/0x[0-9a-f]+/A/" -b execve -e trace=execve,chdir /bin/sh -c 'cd /; exec /bin/false'
    same_output "s/0x[0-9a-f]+/A/; $ANY_NUMBER" --syscall-limit=3 "$BIN/sampler" files
    same_output "$ANY_NUMBER" --syscall-limit=2 -Z -e chdir,write -c -U calls -S name "$BIN/sampler" files
}

@test "-b execve follows a child until it runs a program" {
    run -0 trace -f -b execve -o log sh -c 'grep TracerPid /proc/self/status; grep TracerPid /proc/$$/status; true'
    [[ ${lines[0]} == $'TracerPid:\t0' && ${lines[1]} == $'TracerPid:\t'[1-9]* ]]
}

@test "--for leaves a process running, and gives the summary" {
    start_worker
    run -0 trace -q -f -c --for 300ms -p "$target"
    [[ ${lines[0]} == "% time"* && ${lines[-1]} == *" total" ]]
    is_untraced "$target"
    worker_is_unharmed
}

@test "--interval counts each period apart, and then the whole run" {
    trace -c --interval 50ms -U calls -e chdir -o log bash -c 'cd /; sleep 0.3; cd /; cd /; sleep 0.3'
    grep -qE '^No calls in the 0\.05 s to [0-9:]{8}\.$' log
    awk '/^Calls in the 0.05 s/ { periods++ } / total$/ { sum += last; last = $1 }
        END { exit !(periods >= 2 && sum == 3 && last == 3) }' log
}
