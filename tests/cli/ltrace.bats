#!/usr/bin/env bats
# As ltrace: its options, and its lines.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

FAMILIAR=$BIN/familiar

as_ltrace() {
    trace --ltrace "$@" >/dev/null
}

# Without its DWARF, mark has no prototype.
strip_libmark() {
    need strip
    strip --strip-debug -o libmark.so "$BIN/torture/${1:-.}/libmark.so"
    export LD_LIBRARY_PATH=$PWD
}

need_ltrace() {
    need ltrace
    [[ $(ltrace -V) == "ltrace version 0.7.3"* && $(ltrace "$FAMILIAR" 2>&1) == 'puts('* ]] ||
        skip "needs ltrace 0.7.3, on a CPU that it can trace"
}

# same_as_ltrace MASK ARGUMENT...: both write the same and exit alike, but for addresses and for
# what the mask, a sed script, hides.
same_as_ltrace() {
    local mask=$1 tracer
    shift

    need_ltrace
    [[ -e libmark.so ]] || strip_libmark
    for tracer in trace ltrace; do
        if [[ $tracer == trace ]]; then
            trace --ltrace "$@" || echo "status $?" >&2
        else
            timeout --signal=KILL 60 ltrace "$@" || echo "status $?" >&2
        fi 2>&1 >/dev/null | sed -E -e 's/0x[57][0-9a-f]{11}\b/ADDRESS/g' -e "$mask" >$tracer.out
    done
    [[ -s ltrace.out ]]
    diff trace.out ltrace.out || { echo "for: $*" && false; }
}

# The rest of a line that has an id in it may stand in another column.
ANY_ID='s/(pid |kill\(|^)[0-9]+/\1N/; s/\) +=/) =/; /getpid|fork|wait/s/= [0-9]+/= N/'

# Of the functions called in the file log, on one line.
names() {
    sed -nE 's/^ *([^ (<]+)\(.*/\1/p' log | xargs
}

@test "plain calls look as they do in ltrace, to the column" {
    same_as_ltrace '' "$FAMILIAR"
    grep -qxE 'puts\("hello"\) {36}= 6' trace.out
    grep -qE '^getenv\(.* = nil$' trace.out
    grep -qE '^mark\(1, -10000, 0x2711, 0xffffffffffffd8ef\) += 4$' trace.out
    same_as_ltrace '' -a 20 -s 3 "$FAMILIAR"
    same_as_ltrace '' --align=70 -s100 "$FAMILIAR"
}

@test "so do signals, execs and exits" {
    same_as_ltrace "$ANY_ID" -n 2 "$FAMILIAR" signals
    grep -qx -- '--- SIGUSR1 (User defined signal 1) ---' trace.out
    same_as_ltrace "$ANY_ID" -b "$FAMILIAR" signals
    same_as_ltrace 's/^execv\(.* </execv( </' "$FAMILIAR" exec
    same_as_ltrace '' -L "$FAMILIAR"
}

@test "so do nested calls, callers and entries" {
    local mask="$ANY_ID; s/set_hook(@libmark.so)?\(.*/set_hook\1/"

    same_as_ltrace "$mask" -n 3 "$FAMILIAR" callback
    same_as_ltrace "$mask" -e mark+getpid "$FAMILIAR" callback
    same_as_ltrace "$mask" -l 'libmark*' "$FAMILIAR" callback
    same_as_ltrace "$mask; s/callback(\(| resumed).*/callback/" -L -n1 -x mark+callback "$FAMILIAR" callback
    grep -qx 'mark@libmark.so(1, 2, 3, 4 <unfinished ...>' trace.out
}

@test "so do the prefixes and times of lines" {
    for options in -t -tt -ttt -r -T -i "-tt -i -T -n2"; do
        # shellcheck disable=SC2086 # several words
        same_as_ltrace 's/[0-9]/0/g' $options -e puts+mark "$FAMILIAR"
    done
    same_as_ltrace "$ANY_ID" -f "$FAMILIAR" quit
    same_as_ltrace "$ANY_ID" -f -o /dev/stderr "$FAMILIAR" quit
}

@test "so do syscalls" {
    same_as_ltrace '/close|exit/!d; /^SYS_close\(3/d' -S -n2 "$FAMILIAR"
    grep -qE '^  SYS_close\(99\) += -9$' trace.out
    as_ltrace -S -o log "$FAMILIAR" exec
    [[ $(grep -c SYS_execve log) == 1 ]]
    grep -A1 'SYS_execve(.* <no return ...>$' log | grep -qx -- '--- Called exec() ---'
}

@test "so does the table of -c" {
    same_as_ltrace '/mark|[%-]|total/!d; s/[ 0-9]{3}\.[0-9]{2} (.{4})\.[0-9]{6} .{11}/TIMES/' -c -T "$FAMILIAR"
    grep -qx 'TIMES         2 mark' trace.out
    as_ltrace -c -S -o log "$FAMILIAR"
    grep -qE ' 1 close$' log
    grep -qE ' SYS_close$' log
    refute grep execve log
    sed '1,2d; /^---/,$d' log | sort --check --stable --reverse --numeric-sort --key 2,2
}

@test "filters select what they do in ltrace" {
    for filter in 'p*-puts' '@MAIN-p*-__*+puts' 'puts@familiar+mark-mark@libc.so*' '-@lib*-m*-__*'; do
        same_as_ltrace '' -e "$filter" "$FAMILIAR"
    done
    same_as_ltrace '' -e 'p*@MAIN-puts' -e 'm*@MAIN-mark-printf' "$FAMILIAR"
}

@test "filters take expressions, brackets, paths and the older lists" {
    while read -r filter expected; do
        as_ltrace -o log -e "$filter" "$FAMILIAR"
        [[ $(names | sed 's/familiar->//g') == "$expected" ]] || { echo "$filter: $(names)" && false; }
    done <<END
/^(mal+oc|free)$/@MAIN malloc free
[f-g]*@/^famil/-/env/ free
close,mark mark mark close
!p*,m*,__*,@lib* getenv free close
close@$(realpath "$FAMILIAR" | sed 's/[-+,]/\\&/g') close
END
}

@test "a mistake is refused, and named" {
    while IFS='|' read -r options expected; do
        # shellcheck disable=SC2086 # several words
        run -1 trace --ltrace $options "$FAMILIAR"
        [[ $output == *"$expected"* && $output != *hello* ]] || { echo "$output" && false; }
    done <<'END'
-e puts+|a name is missing
-e /puts|has no closing slash
-x /(/|invalid regular expression '('
-n 21|invalid -n argument: '21'
-A x|invalid -A argument: 'x'
-r -t|-r and -t are mutually exclusive
-D 77|-D is an option of ltrace that trace does not have
-F missing.conf|missing.conf
-y|invalid option -- 'y'
END
    run -1 trace -f --ltrace "$FAMILIAR"
    [[ $output == *"--ltrace must be the first option"* ]]
    run -0 trace --ltrace -e putz "$FAMILIAR"
    [[ $output == *"no function matched 'putz'; did you mean 'puts'?" ]]
}

@test "the name ltrace is enough, and the status is 0 whatever the program's" {
    ln -s "$TRACE" ltrace
    run -0 ./ltrace --output=log "$FAMILIAR" quit
    [[ $(<log) == $'exit(2 <no return ...>\n+++ exited (status 2) +++' ]]
    run -0 ./ltrace -o log "$FAMILIAR" signals
    [[ $(tail -n 1 log) == '+++ killed by SIGTERM +++' ]]
    run -1 ./ltrace ./missing
    [[ $(./ltrace -V) == "$(trace -V)" ]]
}

@test "the calls that ltrace misses are seen" {
    for program in lib-noplt lib-now lib-ibt lib-stripped; do
        trace --lib libmark -o log "$BIN/torture/$program"
        calls=$(grep -c '^mark@' log)
        as_ltrace -o log "$BIN/torture/$program"
        ((calls > 0 && $(grep -c '^mark(' log) == calls))
    done
}

@test "a function with no prototype shows four words of the stack on i386" {
    [[ -x $BIN/torture/lib-m32 ]] || skip "needs a 32-bit toolchain"
    strip_libmark m32
    as_ltrace -o log -e mark "$BIN/torture/lib-m32"
    grep -qE '^lib-m32->mark\(2(, [-0-9a-fx]+){3}\) += 7$' log
}

@test "children are shown only with -f, and threads always" {
    as_ltrace -o log "$FAMILIAR" fork
    refute grep -E 'child"|pid [0-9]' log
    as_ltrace -f "$FAMILIAR" fork 2>log
    child=$(sed -nE 's/^\[pid ([0-9]+)\] puts\("child".*/\1/p' log)
    grep -qxF "[pid $child] +++ exited (status 6) +++" log
    as_ltrace -o log "$FAMILIAR" thread
    grep -qE '^\[pid [0-9]+\] puts\("thread"' log
    [[ $(grep '+++' log) == '+++ exited (status 0) +++' ]]
}

@test "a call that a jump leaves is closed" {
    as_ltrace -o log "$FAMILIAR" jump
    grep -qE '^<\.\.\. mark resumed> \) += \? \(unwound\)$' log
}

@test "-F takes a list of files, and -A limits arrays" {
    echo 'int write(int, array(int, 6)*, ulong);' >one.conf
    echo 'char mark(char);' >two.conf
    as_ltrace -o log -F one.conf:two.conf "$FAMILIAR" array
    grep -qF 'write(1, [1, 2, 3, 4, ...], 24)' log
    as_ltrace -o log --config one.conf -A 6 -s 1 "$FAMILIAR" array
    grep -qF 'write(1, [1, 2, 3, 4, 5, 6], 24)' log
    as_ltrace -o log -F one.conf:two.conf "$FAMILIAR"
    grep -qE "^mark\('.001'\) += '.004'$" log
}

@test "-C demangles, in lines and in the table" {
    program=$BIN/torture/lib-exception
    [[ -x $program ]] || skip "needs a C++ compiler"
    as_ltrace -o log -L -x '_ZSt*@libstdc\+\+*+_Znwm' "$program"
    cp log mangled
    as_ltrace -o log -C -L -x '_ZSt*@libstdc\+\+*+_Znwm' "$program"
    grep -q '^_Z' mangled
    refute grep '^_Z' log
    grep -qE '^(std::|operator new).*\)@libstdc\+\+\.so\.6\(' log
    as_ltrace -o log -c -C -L -x '_ZSt*@libstdc\+\+*+_Znwm' "$program"
    grep -qE '[0-9] (std::|operator new).*\)$' log
}

@test "-w shows stacks" {
    as_ltrace -o log -w 2 -e exit "$FAMILIAR" quit
    [[ $(sed -n 1p log) == 'familiar->exit(2 <no return ...>' ]]
    [[ $(sed -n 3p log) == " > "*"/familiar(main"* && $(sed -n 4p log) == ' > too many'* ]]
}

@test "-u runs the command as that user" {
    need_root
    as_ltrace -o log -u nobody -e geteuid id -u
    grep -qE "geteuid\(\) += $(id -u nobody)$" log
}

@test "-p attaches, and a signal ends the trace and not the program" {
    start_worker
    attach --ltrace -o log -e mark
    eventually grep -qE '^\[pid [0-9]+\] worker->mark\(' log
    kill -TERM "$tracer"
    finish "$tracer"
    eventually is_untraced "$target"
    worker_is_unharmed
}

@test "| head does not kill an attached program" {
    start_worker
    trace --ltrace -p "$target" 2>&1 | head -n 5 >log
    [[ $(wc -l <log) == 5 ]]
    eventually is_untraced "$target"
    worker_is_unharmed
}
