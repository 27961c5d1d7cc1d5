#!/usr/bin/env bats
# Running a command: it gets what it would have got, and trace ends as it does.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "the first line is the exec and the last is the exit, whose status is ours" {
    run -3 trace -o log sh -c 'exit 3'
    [[ $(head -n 1 log) == 'execve("'*'/sh", ["sh", "-c", "exit 3"], 0x'*' vars */) = 0' ]]
    [[ $(tail -n 1 log) == '+++ exited with 3 +++' ]]
}

@test "a program that is killed kills us by the same signal" {
    run python3 -c 'import subprocess, sys; print(subprocess.run(sys.argv[1:]).returncode)' \
        "$TRACE" -o log sh -c 'kill -USR2 $$'
    [[ $output == -12 && $(tail -n 1 log) == '+++ killed by SIGUSR2 +++' ]]
}

@test "scripts run, with a #! line or without" {
    printf '#!/bin/sh\necho "with $1"\n' >with
    printf 'echo "without $1"\n' >without
    chmod +x with without
    [[ $(trace -o log ./with a) == "with a" && $(trace -o log -e open ./without b) == "without b" ]]
}

@test "the program inherits our files, signals, limits and environment, and nothing more" {
    report='ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -n; env | grep -v ^_= | sort'
    launch() (
        trap '' USR1 CHLD TRAP
        ulimit -S -n 200
        exec env "$@" bash -c "$report" 7</dev/null
    )
    launch >untraced
    launch "$TRACE" -f -o log | diff untraced -
    launch "$TRACE" -e open --lib libc -o log | diff untraced -
}

@test "so it does the signals of glibc's own, which make leaves ignored" {
    need make
    printf 'all:\n\t@$(TRACER) grep SigIgn /proc/self/status\n' >Makefile
    [[ $(make -s TRACER="$TRACE -o log") == "$(make -s)" ]]
    grep -q exited log
}

@test "a standard file that was closed stays closed, and is not taken for the log" {
    run -0 sh -c '"$0" -o log sh -c "test ! -e /proc/self/fd/0 -a ! -e /proc/self/fd/2" <&- 2>&-' "$TRACE"
    grep -q '^+++ exited with 0' log
}

@test "a reader sees the end of the program's output when the program closes it" {
    mkfifo release
    "$TRACE" -o log sh -c 'exec >&-; read -r _ <release' | { timeout 30 cat || touch stuck; echo >release; }
    [[ ! -e stuck ]]
}

@test "the log keeps its order with the program's own writes to standard error" {
    run trace -e write sh -c 'echo one >&2; echo two >&2'
    [[ ${lines[0]} == 'write(1, "one\n", 4one' && ${lines[2]} == 'write(1, "two\n", 4two' ]]
}

@test "a blocked call reaches the file while it blocks" {
    start "$TRACE" -o log sleep 60
    eventually grep -qs '^clock_nanosleep(.*tv_sec=60, tv_nsec=0}$' log
    kill_afterwards "$(pgrep -P "$(pgrep -P "$started")")"
}

@test "-ff writes a file for each process" {
    trace -ff -o log sh -c 'echo $$ >parent; sh -c "echo \$\$ >child"; true'
    grep -q '^execve(.*echo $$ >parent' "log.$(<parent)"
    grep -q '^execve(.*echo $$ >child' "log.$(<child)"
    [[ ! -e log && $(cat log.* | grep -c '^+++ exited with 0') == 2 ]]
}

@test "a terminal is told, once, that children go untraced" {
    run on_terminal "'$TRACE' -o log sh -c '/bin/true; /bin/true'"
    [[ $output == "$TRACE: the program has started a child process, which -f would trace too" ]]
    [[ -z $(on_terminal "'$TRACE' -f -o log sh -c '/bin/true; /bin/true'") ]]
    [[ -z $(on_terminal "'$TRACE' -q -o log sh -c '/bin/true; /bin/true'") ]]
    [[ -z $(trace -o log sh -c '/bin/true; /bin/true' 2>&1) ]]
}

@test "the executable works wherever it is copied" {
    cp "$TRACE" elsewhere
    ./elsewhere -o log --plt cat /dev/null
    grep -q '^open@libc.so.6("/dev/null", O_RDONLY) *= [0-9]' log
}
