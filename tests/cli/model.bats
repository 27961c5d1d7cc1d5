#!/usr/bin/env bats
# The model of descriptors, against the kernel's own account; and the frame that reports share.
# shellcheck source=tests/cli/helpers.bash disable=SC2016,SC2154
source "$BATS_TEST_DIRNAME/helpers.bash"

bytes_match_sizes() {
    diff <(jq -r 'select(.type == "file" and (.path | endswith(".data"))) | "\(.path) \(.bytes_written)"' log) \
        <(stat -c '%n %s' "$(pwd -P)"/*.data)
}

# shuffles PROGRAM SEED...
shuffles() {
    local program=$BIN/reports/$1 seed pid
    shift

    for seed; do
        rm -f ./*.data
        trace "${options[@]}" --files --leaks=fd --tree --json -o log "$program" "$seed" 2 >open
        bytes_match_sizes
        pid=$(jq 'select(.type == "process" and .depth == 0) | .pid' log)
        [[ -s open ]]
        diff <(sort open) <(jq -r --argjson pid "$pid" \
            'select(.type == "fd_group" and .pid == $pid) | .targets[] | . as $t | range(.count) | $t.name' log |
            grep 'data$' | sort)
    done
}

@test "descriptors are followed through dup, fork, exec, close_range, unshare and SCM_RIGHTS" {
    shuffles shuffle 1 2 3 4 5 6
}

@test "and in a 32-bit program" {
    [[ -x $BIN/reports/shuffle32 ]] || skip "needs a 32-bit toolchain"
    shuffles shuffle32 7 8
}

@test "and under --fast" {
    options=(--fast)
    shuffles shuffle 9 10 2>messages
    refute grep -v 'the ordinary way' messages
}

@test "threads that reuse one another's numbers are kept apart" {
    trace --files --leaks=fd --json -o log "$BIN/reports/shuffle" race
    bytes_match_sizes
    refute grep -q fd_group log
}

@test "several reports go to standard error in the order given, and the status is the command's" {
    run --separate-stderr trace --tree --why --files sh -c 'echo hello; exit 3'
    [[ $status == 3 && $output == hello ]]
    [[ $stderr == *"wall      cpu"*$'\n\n'"sh exited with 3"*$'\n\n'" opens "* ]]
}

@test "a report stops only for the calls that it needs" {
    stops() {
        trace -d -o /dev/null "$@" dd if=/dev/zero of=/dev/null bs=1 count=500 2>&1 | wc -l
    }
    [[ $(status_field $$ Seccomp) == 0 ]] || skip "runs under a seccomp filter"
    (($(stops --tree) < 30 && $(stops --leaks=fd) < 200 && $(stops --files) > 2000))
}

@test "calls that the user selects are logged or counted beside a report, and no others" {
    mkdir directory
    trace --leaks=fd --files -e chdir,close -P directory -o log sh -c 'cd -P directory; exec 5</dev/null; chdir .' || true
    refute grep -q '^[0-9]* *\(openat\|close\)(' log
    trace --leaks=fd -e openat -o log cat /etc/passwd >/dev/null
    grep -q 'openat(AT_FDCWD, "/etc/passwd"' log
    refute grep -qE 'close\(|^ > ' log

    trace --files -c -e write -o log echo hello >greeting
    grep -qE ' 1 +write$' log
    refute grep -q ' openat$' log
    grep -q '6 B .*/greeting  inherited,write' log
}

@test "an injection works under a report that does not need its call" {
    run trace --tree --inject=chdir:error=EIO -o log env -C / true
    [[ $output == *"Input/output error"* ]]
}

@test "--for and Ctrl-C end the reports, and leave the process unharmed" {
    start_worker
    trace -q --why --tree --files --leaks=fd --for 100ms -o timed -p "$target"
    attach -q --why --tree --files --leaks=fd -o interrupted
    kill -INT "$tracer"
    finish "$tracer"
    for log in timed interrupted; do
        grep -q '^worker is still running. Nothing failed' $log
        grep -q ' running  .*/worker$' $log
        grep -q '^older .* open before the attach' $log
    done
    worker_is_unharmed
}

@test "Ctrl-C ends the report of a command that ignores it, even with -o" {
    start env --default-signal=INT "$TRACE" --tree -o log sh -c 'trap "" INT; echo ready $$; exec sleep 60' >out
    tracer=$started
    await_ready
    kill -INT "$tracer"
    eventually grep -q ' running  sh -c' log
}

@test "no answer is given if the trace never began" {
    run trace --why --files -p 2147483646
    [[ $status == 1 && ${#lines[@]} == 1 ]]
}

@test "options that cannot go with a report are refused, or warned of" {
    run trace --files -ff -o log true
    [[ $status == 1 && $output == *"cannot go with -ff"* ]]
    run trace --tree -T -o log true
    [[ $status == 0 && $output == *"-T/--syscall-times has no effect with this report"* ]]
    run trace --leaks=files true
    [[ $status == 1 && $output == *"--leaks"*files* ]]
}

@test "names from the program stay text in every report" {
    name=$'a\e[31m\n"\xc2\x9b\xff\xe2\x80\xaeé'
    cp /bin/sh "$name"
    command=("./$name" -c 'exec 5>"$0.log"; cat "$0.none"' "$name")
    trace --why --tree --files --leaks=fd -v -o text "${command[@]}" 2>/dev/null || true
    trace --why --tree --files --leaks=fd --json -o json "${command[@]}" 2>/dev/null || true
    refute grep -qP '[\x00-\x1f\xff]|\xc2\x9b' text json
    refute grep -qP '\xe2\x80\xae' text
    grep -qF 'ENOENT a\033[31m\n"\302\233\377\342\200\256é.none' text
    jq -se 'map(.type) | unique == ["failure", "fd_group", "fd_usage", "file", "header", "outcome", "process"]' json
}
