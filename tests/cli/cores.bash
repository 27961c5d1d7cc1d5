# What the tests of cores and memory share.
# shellcheck disable=SC2034,SC2154 # tests use these variables, and bats sets others
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

CORES=$BIN/cores

is_idle() {
    ! grep -q '^State:.[^S]' /proc/"$1"/task/*/status
}

# Starts a command whose input is our fd 9, and sets $target and each variable that it prints.
start_scene() {
    rm -f input out
    mkfifo input
    exec 9<>input
    start "$@" <input >out
    await_ready
    # shellcheck disable=SC1090
    source <(grep -E '^\w+=\w+$' out)
    eventually is_idle "$target"
}

still_runs() {
    is_untraced "$target"
    echo -n x >&9
    eventually grep -qx alive out
}

take_ours() {
    trace --dump ours -p "$target" >/dev/null
}

take_gcores() {
    need gcore
    gcore -o gcore "$target" &>gcore.log
    mv "gcore.$target" gcores
}

# Ends the process.
take_kernels() {
    [[ $(</proc/sys/kernel/core_pattern) =~ ^core[^/]*$ ]] || skip "needs a core_pattern that is a name"
    prlimit --pid "$target" --core=200000000 || skip "needs to raise the limit on cores"
    kill -ABRT "$target"
    finish "$target"
    mv core* kernels
}

# debug PROGRAM CORE COMMAND...
debug() {
    local program=$1 core=$2 command commands=()
    shift 2

    need gdb
    for command; do
        commands+=(-ex "$command")
    done
    gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set debug-file-directory /none' \
        -ex 'echo BEGIN\n' "${commands[@]}" "$program" "$core" 2>&1 | sed '1,/^BEGIN$/d'
}

# The word that an expression leads to, in decimal.
word_in() {
    printf '%d' "$(trace --core "$1" --json --peek "$2" | jq -r 'select(.words).words[0].value')"
}

hex() {
    printf '%#x' "$1"
}

# has_line TEXT: whether $output has a line that is just so.
has_line() {
    grep -qxF -- "$1" <<<"$output" || { printf 'no line "%s" in:\n%s\n' "$1" "$output" && false; }
}
