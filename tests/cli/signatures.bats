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
    trace -o log --func '*t_*' --func '!_[_a-z]*' --func '!*@lib*' --func '!*@ld-*' "$@" || return
    sed -E '/^\+\+\+/d; s/@[a-z]+\(/(/; s/\b0x[0-9a-f]{8,12}\b/ADDRESS/g; s/\) +=/) =/' log
}

# refused TEXT MESSAGE: a file with this text, which is printf's format, gives this error.
refused() {
    # shellcheck disable=SC2059
    printf "$1" >file
    run -1 trace --prototypes file --func main touch ran
    [[ $output == "$TRACE: $2" && ! -e ran ]] || { echo "$output" && false; }
}
