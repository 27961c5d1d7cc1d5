#!/usr/bin/env bats
# The commands in the docs work, and print what they are shown to print.
# shellcheck source=tests/cli/examples.bash disable=SC2016
source "$BATS_TEST_DIRNAME/examples.bash"

check_pages() {
    furnish
    awk '/^```/ { inside = !inside; print "```"; next } inside' "$@" >blocks
    check_examples blocks
}

@test "the examples of -h" {
    furnish
    trace -h | sed '1d;$d' | grep -oP '  \Ktrace( \S+)+' >blocks
    check_examples blocks
    ((examples >= 10))
}

@test "the examples of the man pages" {
    furnish
    sed -n '/^\.EX/,/^\.EE/{ s/^\.E.$/```/; s/\\-/-/g; p }' "$SOURCE"/man/*.1 >blocks
    check_examples blocks
    ((examples >= 10))
}

@test "the examples of the recipes" {
    [[ $HOSTTYPE == x86_64 ]] || skip "they show what x86_64 prints"
    need redis-server
    check_pages "$SOURCE/docs/recipes.md"
    ((examples >= 25))
}

@test "the examples of the README and the other pages" {
    local page pages=()

    for page in "$SOURCE"/*.md "$SOURCE"/docs/*.md; do
        [[ $page == */recipes.md ]] || pages+=("$page")
    done
    check_pages "${pages[@]}"
    ((examples >= 5))
}

@test "an example is noticed if its status or its output is not as shown" {
    eventually() { "$@"; }
    printf '%s\n' '$ trace -e exit false  # status 1' 'exit_group(7) = ?' >right
    printf '%s\n' 'trace -e exit false' >status
    printf '%s\n' '$ trace -e exit true' 'exit_group(0) = ?' '+++ killed by SIGKILL +++' >output
    check_examples right
    run -1 check_examples status
    [[ $output == *'status 1'* ]]
    run -1 check_examples output
    [[ $output == *'not printed: +++ killed'* ]]
}
