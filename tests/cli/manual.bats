#!/usr/bin/env bats
# The option tables, the help and the man pages say the same.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# parsed_options [--ltrace]: those that the parser knows, but for any that it only refuses.
parsed_options() {
    local option

    # Every long name begins with the empty one, so that is ambiguous.
    for option in -{{a..z},{A..Z}} $("$TRACE" "$@" --= 2>&1 | grep -oP "'\K--[\w-]+(?=')" | sed 's/$/=/'); do
        [[ $("$TRACE" "$@" "$option" 2>&1) == *@(invalid option|does not have)* ]] || printf '%s\n' "${option%=}"
    done | sort
}

# Joins each entry of the help into one line.
help_entries() {
    trace "$@" --help | sed -z 's/\n \{8,\}/  /g'
}

help_options() {
    help_entries "$@" | grep -v '^  -e .*=' | grep -oP '^  \K-\w|^  (-\w, |    )\K--[\w-]+|(; +also|\G,) +\K--[\w-]+' | sort
}

# section PAGE NAME
section() {
    sed -n "/^\.SH $2/,/^\.SH /{ s/\\\\-/-/g; p }" "$SOURCE/man/$1"
}

man_options() {
    section "$1" OPTIONS | sed -n '/^\.TP/{ n; p }' | grep -oP ' \K(--[\w-]+|-\w\b)' | sort -u
}

@test "-h fits a screen, and starts from questions" {
    trace -h >overview
    (($(wc -l <overview) < 24 && $(wc -L <overview) <= 80))
    [[ $(sed -n 3p overview) == What*\?*trace* ]]
    grep -qF 'trace --help' overview
}

@test "--help fits 80 columns" {
    (($({ trace --help && trace --ltrace --help; } | wc -L) <= 80))
}

@test "the parser, --help and the man page have the same options" {
    parsed_options >parsed
    (($(wc -l <parsed) > 100))
    diff parsed <(help_options)
    diff parsed <(man_options trace.1)
}

@test "so they do under --ltrace" {
    parsed_options --ltrace >parsed
    (($(wc -l <parsed) > 20))
    diff parsed <(help_options --ltrace)
    diff parsed <(man_options trace-ltrace.1)
}

@test "--help and the man page have the same qualifiers, and -e takes each" {
    help_entries | grep '^  -e .*=' | sed -E 's/^  -e |=.* as --[a-z-]+|; +also|,//g' | xargs -n 1 | sort >listed
    diff listed <(section trace.1 QUALIFIERS | sed -n 's/^\.BR //p' | grep -oP '[\w-]+' | sort)
    while read -r qualifier; do
        run -1 trace -e "$qualifier=?!?"
        [[ $output != *"$qualifier=?!?"* ]]
    done <listed
    run -1 trace -e 'unlisted=?!?'
    [[ $output == *'unlisted=?!?'* ]]
}

@test "the man pages are clean, and of this version" {
    for page in "$SOURCE"/man/*.1; do
        grep -q "^\.TH .* \"$(trace -V)\" " "$page"
    done
    need mandoc
    # Whether the pages that they refer to are installed is not their fault.
    refute grep -v 'referenced manual not found' <(mandoc -Tlint "$SOURCE"/man/*.1 2>&1)
}
