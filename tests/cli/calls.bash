# Builds and traces the programs in tests/programs/calls.
# shellcheck disable=SC2154 # helpers.bash and bats set these
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

CALLS=$SOURCE/tests/programs/calls

# build_with COMPILER FILE [FLAG...]: makes ./program, once for each file of tests.
build_with() {
    local compiler=$1 file=$2 built
    shift 2

    built=$BATS_FILE_TMPDIR/$(echo "$compiler $file $*" | tr -c 'a-zA-Z0-9\n' _)
    if [[ ! -e $built ]]; then
        need "$compiler"
        echo 'int main(void) { return 0; }' >"empty.${file##*.}"
        "$compiler" empty."${file##*.}" "$@" -o empty 2>/dev/null || skip "needs $compiler $*"
        "$compiler" -O2 -D_GNU_SOURCE -U_FORTIFY_SOURCE -fno-builtin -pthread "$CALLS/$file" "$@" -lm -o "$built"
    fi
    cp "$built" program
}

build() {
    build_with cc "$@"
}

# Starts a command that prints "ready PID" and then waits for a line, which go_on sends.
start_waiting() {
    rm -f input out messages
    mkfifo input
    exec 9<>input
    start "$@" <input >out
    await_ready
    player=$started
}

attach_fully() {
    attach -o log "$@" 2>messages
    eventually grep -q attached messages
}

go_on() {
    echo >&9
    finish "$player"
    [[ $status == 0 ]]
}

# launched SCENE OPTION... and attached SCENE OPTION... trace ./program into the file log.
launched() {
    trace -o log "${@:2}" ./program "$1" >out
}

attached() {
    start_waiting ./program "$1" wait
    attach_fully "${@:2}"
    go_on
    finish "$tracer"
}

# The calls in the log, without padding or thread ids, and with ADDRESS for each address.
calls() {
    sed -E -e 's/^(\[pid +[0-9]+\]|[0-9]{1,7} *) //' -e '/^ *(\+\+\+|---)/d' -e 's/\) +=/) =/' \
        -e 's/0x[0-9a-f]{6,}/ADDRESS/g' log
}

# Just their names, nesting and fates.
outline() {
    calls | sed -E -e 's/@[^ (]*//' -e 's/\(.*<unfinished \.\.\.>$/ {/' \
        -e 's/<\.\.\. ([^ ]*) resumed>.*\) = /} \1() = /' \
        -e 's/\(.*\) = \? \(unwound\)$/ unwound/' -e 's/\(.*\) = \?$/ unfinished/' -e 's/\(.*\) = .*//'
}

# shows VIEW SCENE OPTION...: launched and attached, the view of the log is the standard input.
shows() {
    local way

    cat >expected
    for way in launched attached; do
        "$way" "${@:2}" </dev/null
        "$1" | diff expected - || { echo "when $way" && false; }
    done
}

count() {
    grep -cE -- "$1" log || true
}
