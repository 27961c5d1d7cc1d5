# What the tests of --hang share.
# shellcheck disable=SC2034 # the tests use these variables
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

HANGS=$BIN/hangs

# plant PROGRAM SCENE: sets $target.
plant() {
    [[ -x $HANGS/$1 ]] || skip "needs the toolchain of $1"
    rm -f out
    start "$HANGS/$1" "$2" >out
    await_ready
}

# Plants it in namespaces of its own. $target is the process outside them, and $inner its child.
plant_contained() {
    need_root
    unshare --pid --fork --net --mount-proc true || skip "needs namespaces"
    rm -f out
    start unshare --pid --fork --net --mount-proc --kill-child "$@" >out
    target=$started
    eventually grep -qs '^ready 1$' out
    inner=$(pgrep -P "$target")
}

# Leaves the report in the file report, and its last part in verdict.
look() {
    trace --hang -p "$target" >report
    sed '1,/^$/d' report >verdict
}

# has FILE PATTERN...: each extended pattern matches a whole line. Runs of spaces count as one, and
# N stands for a number.
has() {
    local pattern

    for pattern in "${@:2}"; do
        pattern=$(sed -E 's/\bN\b/[0-9]+/g' <<<"$pattern")
        tr -s ' ' <"$1" | sed 's/^ //' | grep -qxE -- "$pattern" || return
    done
}

look_finds() {
    look && has verdict "$@"
}

# A scene takes a moment to get stuck.
verdict_is() {
    eventually look_finds "$@" || { cat report && false; }
}

# all_asleep PID THREADS
all_asleep() {
    (($(cat "/proc/$1/task"/*/status | grep -c '^State:.S') == $2))
}

# json_is FILTER: of the array of all lines.
json_is() {
    eventually json_finds "$1" || { cat report.json && false; }
}

json_finds() {
    trace --hang --json -p "$target" >report.json
    jq --exit-status --slurp "def thread(\$name): .[] | select(.type == \"hang_thread\" and .comm == \$name); $1" \
        report.json >/dev/null
}

never_deadlocked() {
    local round

    for ((round = 0; round < ${1:-1}; round++)); do
        look
        has verdict 'No deadlock found\.' || { cat report && false; }
    done
}
