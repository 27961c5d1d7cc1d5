#!/usr/bin/env bats
# --tree.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# Leaves the mark, the status and the command of each line.
without_times() {
    sed -E '1d; s/^(.) +[0-9.]+ [a-z]+ +[0-9.]+ [a-z]+  /\1 /' log
}

@test "each process is under its parent, with its whole command line and its status" {
    long=$(printf 'x%.0s' {1..300})
    printf '%s\n' 'env true "a b" "$1"' 'sh -c "/bin/false; kill -USR1 \$\$"' '(exit 4)' 'exec /bin/echo "it'\''s"' >script
    trace --tree -o log sh script "$long" >/dev/null 2>&1
    diff <(without_times) - <<END
* exit 0   sh script $long => /bin/echo 'it'\\''s'
* exit 0     env true 'a b' $long
* SIGUSR1    sh -c '/bin/false; kill -USR1 \$\$'
* exit 1       /bin/false
* exit 4     sh (forked)
END
}

@test "repeats are folded, but not those that ended differently" {
    trace --tree -o log sh -c 'for i in 1 2 3 4 5; do sh -c "/bin/true; test -e flag"; [ $i != 3 ] || : >flag; done'
    diff <(without_times | sed 1d) - <<'END'
* exit 1     3x sh -c '/bin/true; test -e flag'
* exit 0       3x /bin/true
* exit 0     2x sh -c '/bin/true; test -e flag'
* exit 0       2x /bin/true
END
}

@test "the critical path of a parallel make is the chain that it waited for" {
    need make
    mkfifo began
    cat >Makefile <<'END'
all: quick slow ; @/bin/echo link
slow: ; @sh -c 'echo >began; until [ -e quick.pid ] && ! kill -0 $$(cat quick.pid); do sleep 0.01; done'
quick: ; @sh -c 'read line <began; echo $$$$ >pid; exec mv pid quick.pid'
END
    MAKEFLAGS='' trace --tree --json -o log make -j2 slow all >/dev/null 2>&1
    [[ $(jq -r 'select(.depth == 1) | "\(.critical) \(.argv | join(" ") | capture("(?<w>until|read|link)").w)"' log | xargs) == \
        "true until false read true link" ]]
}

@test "CPU time is what the kernel counted, and wall time includes sleep" {
    trace --tree --json -o log bash -c 'sleep 0.2; (for ((i = 0; i < 50000; i++)); do :; done); times' >counted
    children=$(sed -nE '2s/0m([0-9.]+)s 0m([0-9.]+)s/\1 + \2/p' counted | jq -nf /dev/stdin)
    jq -se --argjson counted "$children" '.[1:] | (.[1] | .wall_ns >= 2e8 and .cpu_ns < 1e8) and
        ((.[1].cpu_ns + .[2].cpu_ns) / 1e9 - $counted | fabs < 0.01) and
        .[0].cpu_ns > .[1].cpu_ns + .[2].cpu_ns' log
}

@test "hundreds of processes fit a screen, with the one that failed; -v and --json have them all" {
    command=(sh -c 'for i in $(seq 200); do /bin/echo $i & [ $i != 77 ] || ls /nowhere; done; wait')
    trace --tree -o log "${command[@]}" >/dev/null 2>&1
    (($(wc -l <log) < 10))
    grep -q ' 200x echo, the longest (.*): /bin/echo [0-9]*$' log
    grep -q 'exit 2     ls /nowhere$' log
    trace --tree -v -o log "${command[@]}" >/dev/null 2>&1
    [[ $(grep -c 'exit 0     /bin/echo' log) == 200 ]]
    trace --tree --json -o log "${command[@]}" >/dev/null 2>&1
    jq -se '.[1].pid as $root | .[2:] | length == 202 and all(.ppid == $root and .depth == 1)' log
}

@test "past its room, it folds as it goes and loses no process from the count" {
    trace --tree --json -o log sh -c 'word=$(printf %030000d 0); for i in $(seq 700); do /bin/true $i $word; done'
    jq -se 'map(select(.comm == "true")) | length < 700 and (map(.count) | add) == 700' log
}

@test "a chain of processes deeper than the tree goes is flattened" {
    echo '[ $1 = 0 ] || sh chain $(($1 - 1)); :' >chain
    trace --tree --json -o log sh chain 80
    jq -se '.[1:] | length == 81 and (map(.depth) | max) == 63' log
}

@test "threads are not processes, even one that execs" {
    trace --tree --json -o log "$BIN/torture/sys-exec-thread" >/dev/null
    jq -se '.[1:] | length == 1 and .[0].code == 0 and (.[0] | has("last_argv"))' log
}

@test "git commit shows its hook" {
    need git
    git init -q .
    printf '#!/bin/sh\nexit 1\n' >.git/hooks/pre-commit
    chmod +x .git/hooks/pre-commit
    run -1 trace --tree -o log git -c user.name=a -c user.email=a@example.com commit --allow-empty -m first
    grep -q '^\*.* exit 1     /bin/sh .git/hooks/pre-commit$' log
}
