#!/usr/bin/env bats
# Prototypes from users' files and from DWARF.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

PROGRAMS=$SOURCE/tests/programs/signatures

# build COMPILER SOURCE FLAG...: makes a program named after the source.
build() {
    need "$1"
    "$1" -o "${2%.*}" "$PROGRAMS/$2" "${@:3}"
}

# The flags for each ABI that programs can be built for.
abi_flags() {
    echo -Wall
    [[ ! -e $BIN/numbers32 ]] || echo -m32
}

# Prints the calls of a program, without their object, addresses and padding.
calls() {
    trace -o log --func "${FUNCTIONS:-t_*}" "$@" || return
    sed -E '/^\+\+\+/d; s/@[a-z]+\(/(/; s/\b0x[0-9a-f]{8,12}\b/ADDRESS/g; s/\) +=/) =/' log
}

# refused TEXT MESSAGE: a file with this text, which is printf's format, gives this error.
refused() {
    # shellcheck disable=SC2059
    printf "$1" >file
    run -1 trace --prototypes file --func main touch ran
    [[ $output == "$TRACE: $2" && ! -e ran ]] || { echo "$output" && false; }
}

plain_from_dwarf() {
    cat <<'END'
t_integers(-1, 65535, -70000, 1311768467463790320) = -4466
t_named(true, 'q', INVISIBLE) = true
t_floats(1.5, 2, 0.25) = 3.75
t_strings("text", ADDRESS, NULL) = "ext"
t_many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) = 55
t_pointer({x=3, y=-4, label="here"}) = <void>
t_variadic("%d %s", ...) = 37
t_nothing() = <void>
t_returns_large(11) = ???
t_takes_large(1, ???, 7) = 14
t_long_double(1, ...) = ???
t_buffers("a", 3, ADDRESS) = 2
t_arrays(ADDRESS, 3, ADDRESS) = <void>
t_linked({value=1, next=ADDRESS}) = <void>
END
}

@test "a description names types, constants and libraries, on every ABI" {
    for flag in $(abi_flags); do
        build gcc plain.c -O2 "$flag"
        diff <(calls --prototypes "$PROGRAMS/plain.def" ./plain | grep -vF '(...)') - <<'END'
t_integers(-1, 0177777, 4294897296, 0x123456789abcdef0) = -4466
t_named(true, 'q', DARK) = true
t_floats(1.5, SIGINT, 0.25) = 3.75
t_strings("text", "out") = "ext"
t_many(O_WRONLY, ENOENT, 4, FAST|SAFE) = 55
t_pointer({x=3, y=-4, label="here"}) = <void>
t_variadic("%d %s", 42, "more") = 37
t_buffers("a\0b", 3, [1] => [6]) = 2
END
    done
}

@test "so does a file of ltrace's" {
    for flag in $(abi_flags); do
        build gcc plain.c -O2 "$flag"
        diff <(calls --prototypes "$PROGRAMS/plain.conf" ./plain | grep -vF '(...)') - <<'END'
t_integers(0xff, 0177777, -70000, 0x123456789abcdef0) = -4466
t_named(true, 'q', DARK) = true
t_floats(1.5, 0.25) = 3.75
t_strings("te", "out", NULL) = "ext"
t_many(1, B, 4, 005, 6, 7, 8, 9, 10) = 55
t_pointer({3, -4, "here"}) = <void>
t_variadic("%d %s", 42, "more") = 37
t_nothing() = <void>
t_returns_large(11) = ???
t_takes_large(1, ...) = 14
t_buffers("a\0b", 3, [6]) = 2
t_arrays([7, 8, 9], 3, {2, [7, 8]}) = <void>
t_linked({1, ADDRESS}) = <void>
END
    done
}

@test "what ltrace's language can say and ours cannot is an address" {
    build gcc plain.c -O2
    cat >file <<'END'
void t_arrays(array(int, zero)*, int, struct(array(int, arg2))*);
int t_buffers(string[arg3], int, int*);
END
    calls --prototypes file ./plain >shown
    grep -Fx 't_arrays(ADDRESS, 3, ADDRESS) = <void>' shown
    grep -Fx 't_buffers(ADDRESS, 3, [1]) = 2' shown
}

@test "the installed ltrace.conf loads" {
    [[ -e /etc/ltrace.conf ]] || skip "needs /etc/ltrace.conf"
    trace -o log --prototypes /etc/ltrace.conf --lib libc env -u NAME true
    grep -E '^unsetenv@libc.so.6\("NAME"\) += <void>' log
}

@test "an import is beside the importing file, and is read once" {
    build gcc plain.c -O2
    mkdir directory
    printf '%s\n' 'import "types";' 'int t_many(shade);' >directory/main.conf
    printf '%s\n' 'typedef shade = enum(A, B);' 'import "types";' >directory/types.conf
    calls --prototypes directory/main.conf ./plain | grep -Fx 't_many(B) = 55'
    refused 'import "absent";' "file:1:8: cannot import absent.conf: No such file or directory"
}

@test "a later file wins, and may use an earlier one's types" {
    build gcc plain.c -O2 -g
    echo 'func t_many(a: options) -> x8' >later
    calls --prototypes "$PROGRAMS/plain.def" --prototypes "$PROGRAMS/plain.conf" \
        --prototypes later ./plain >shown
    grep -Fx 't_many(FAST) = 0x37' shown
    grep -Fx 't_floats(1.5, 0.25) = 3.75' shown
}

@test "a user's prototype outranks a built-in one" {
    trace -o log --prototypes <(echo 'func unsetenv(name: in bytes[2]) -> x8') --lib libc \
        env -u NAME true
    grep -E '^unsetenv@libc.so.6\("NA"\) += 0$' log
}

@test "line ends, a byte order mark, tabs and a missing last newline change nothing" {
    build gcc plain.c -O2
    for original in "$PROGRAMS"/plain.{def,conf}; do
        calls --prototypes "$original" ./plain | grep -vF '(...)' >expected
        sed 's/$/\r/' "$original" >crlf
        tr '\n' '\r' <"$original" >cr
        { printf '\xef\xbb\xbf' && cat "$original"; } >mark
        tr ' ' '\t' <"$original" >tabbed
        head -c -1 "$original" >unfinished
        for file in crlf cr mark tabbed unfinished; do
            calls --prototypes $file ./plain | grep -vF '(...)' | diff expected -
        done
    done
}

@test "an error gives file, line and column" {
    refused '# note\r\n\r\nfunc f(a: innt) -> int\r\n' "file:3:11: unknown type 'innt'"
    refused '\xef\xbb\xbffunc f(a int) -> int' "file:1:10: expected ':', found 'int'"
    refused 'fucn f(a: int) -> int' \
        "file:1:1: expected func, library, type, struct, enum, flags or const, found 'fucn'"
    refused 'func f(a: in msghdr) -> int' "file:1:14: unknown type 'msghdr'"
    refused 'const C = 99999999999999999999' "file:1:11: '99999999999999999999' is not a 64-bit number"
    refused '; note\r\nint f(int, innt);' "file:2:12: unknown type 'innt'"
    refused 'int f(int\nint g();' "file:1:10: expected ')', found the end of the line"
    refused 'int f();\n  int g(array(int, 99999999)*);' "file:2:3: larger than 1048576 bytes"
}

@test "what is not a file of text is refused by name, and an empty file is fine" {
    refused '\xff\xfef\0u\0' "file:1:1: this file is in UTF-16; save it as UTF-8"
    refused 'f\0u\0n\0c\0' "file:1:1: this file is in UTF-16; save it as UTF-8"
    refused '\x7fELF\2\1\1\0' "file:1:8: a NUL byte, so this is not a text file"
    refused '%5000000s' "cannot read file: it is larger than 4 MiB"
    run -1 trace --prototypes . --func main true
    [[ $output == "$TRACE: cannot read .: Is a directory" ]]
    run -1 trace --prototypes absent --func main true
    [[ $output == "$TRACE: cannot read absent: No such file or directory" ]]
    trace -o log --prototypes /dev/null --lib libc true
}

@test "the manual's examples load, and it lists just the public types" {
    awk '/^```/ { n++; next } n % 2 { print >("example" n) }' "$SOURCE/docs/prototypes.md"
    trace -o log --prototypes example1 --prototypes example3 --lib libc true
    # shellcheck disable=SC2016
    diff <(sed -n '/^| Kind/,/^$/p' "$SOURCE/docs/prototypes.md" | grep -oP ' `\K\w+' | sort) \
        <(sed -n 's/^public//p' "$SOURCE/syscalls/public.def" | grep -oP '\w+' | sort)
}

@test "DWARF gives the types of C, on every ABI" {
    for flag in $(abi_flags) -gdwarf-4 -flto -gz; do
        build gcc plain.c -O2 -g "$flag"
        diff <(plain_from_dwarf) <(calls ./plain)
    done
}

@test "also from clang, and without optimization" {
    for compiler in gcc clang; do
        for level in -O0 -O2; do
            build $compiler plain.c $level -g
            diff <(plain_from_dwarf | grep -v takes_large) <(calls ./plain | grep -v takes_large)
        done
    done
}

@test "it gives the names of parameters" {
    build gcc plain.c -O2 -g
    trace -o log --json --func t_named ./plain
    jq -se 'map(select(.args))[0].args == {flag: "true", letter: 113, color: "INVISIBLE"}' log
}

@test "it may be in a debug file, and partly in the one that dwz shares" {
    need dwz
    build gcc plain.c -O2 -g
    cp plain twin
    dwz -m shared -M "$PWD/shared" plain twin
    objcopy --only-keep-debug plain plain.debug
    objcopy --strip-all --add-gnu-debuglink=plain.debug plain
    diff <(plain_from_dwarf) <(calls ./plain)

    rm shared
    calls ./plain >shown 2>warnings
    [[ $(<warnings) == "$TRACE: the debug information of plain is damaged or incomplete" ]]
    grep '^t_floats(\.\.\.)' shown
}

@test "DWARF with no types gives no signature" {
    for flag in -g1 -gsplit-dwarf; do
        build gcc plain.c -O2 -g $flag
        [[ $(calls ./plain | grep -cF '(...) = ') == 14 ]]
    done
}

@test "C++ has this, references, packs and hidden results" {
    for compiler in g++ clang++; do
        build $compiler classes.cc -std=c++17 -O2 -g
        diff <(FUNCTIONS='*t_space::*' calls ./classes) - <<'END'
t_space::Counter::Counter(ADDRESS, 7) = <void>
t_space::Counter::add(ADDRESS, 8, loud) = 15
t_space::Counter::twice(7) = 14
t_space::Counter::open(ADDRESS, 7) = ???
t_space::refer(ADDRESS, 7) = <void>
t_space::sum<int, short>(7, 2) = 9
END
    done
}

@test "an argument that was moved or removed is right or is not shown" {
    local u='\?\?\?' rest='\.\.\.'
    local right="^t_[a-z_.0-9]+\(($rest|(101|$u), ($rest|(202|$u), ($rest|303)))\) = (202|$u|<void>)$"

    for compiler in gcc clang; do
        for flag in $(abi_flags) -flto; do
            for level in -O0 -O2; do
                build $compiler irregular.c $level -g "$flag"
                calls ./irregular >shown
                [[ $(wc -l <shown) == 12 ]]
                refute grep -vE "$right" shown
            done
        done
    done
    build gcc irregular.c -O2 -g
    calls ./irregular >shown
    grep -E '^t_unused\..*\(\?\?\?, 202, 303\)' shown
    grep -E '^t_constant\..*\(101, 202, 303\)' shown
    grep -F 't_by_value(101, ???, 303)' shown
}

@test "so is a result that clang removed at link time" {
    build clang plain.c -O2 -g -flto
    calls ./plain >shown
    grep -E '^t_strings\(.*\) = \?\?\?$' shown
    grep -E '^t_returns_large\((11|\.\.\.)\)' shown
}

@test "another language's function gets no signature" {
    need rustc
    echo '#[no_mangle] #[inline(never)] fn t_pair(p: (u8, u64), n: u32) -> u32 { n + p.0 as u32 }
          fn main() { t_pair((1, 2), 3); }' >pair.rs
    rustc -g pair.rs
    [[ $(calls ./pair) == 't_pair(...) = 0x4' ]]
}

@test "damaged DWARF gives at most one warning, and every call is still shown" {
    local offset size warned=0

    build gcc plain.c -O2 -g
    mv plain intact
    RANDOM=1
    for section in info info info abbrev loclists str; do
        read -r size offset < <(objdump -h intact | awk -v name=.debug_$section '$2 == name { print $3, $6 }')
        for _ in {1..8}; do
            cp intact plain
            for _ in {1..4}; do
                printf -v byte '\\x%02x' $((RANDOM % 256))
                at=$((0x$offset + RANDOM % 0x$size))
                printf %b "$byte" | dd of=plain bs=1 seek=$at conv=notrunc status=none
            done
            calls ./plain >shown 2>warnings
            [[ $(wc -l <shown) == 14 && $(wc -l <warnings) -le 1 ]]
            [[ ! -s warnings ]] || warned=$((warned + 1))
        done
    done
    ((warned > 0))
}
