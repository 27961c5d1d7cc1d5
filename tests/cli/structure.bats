#!/usr/bin/env bats
# The source keeps its layers.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

includes_of() {
    local directory=$SOURCE/src/$1
    [[ $1 != arch ]] || directory=$SOURCE/arch
    grep -rhoP '^#include "\K[a-z]+(?=/)' "$directory" | sort -u
}

@test "a module includes only the modules before it" {
    local allowed=" " module used
    for module in base desc event decode model proc arch image stack prototype engine probe fast guard output report flame sample inspect heap cli; do
        allowed+="$module "
        for used in $(includes_of "$module"); do
            [[ $allowed == *" $used "* ]] || { echo "$module includes $used" && false; }
        done
    done
    for module in "$SOURCE"/src/*/; do
        [[ $allowed == *" $(basename "$module") "* ]]
    done
}

@test "the sources of events do not decode, and decoding does not touch processes" {
    refute grep -x decode <(includes_of engine; includes_of probe; includes_of fast; includes_of guard)
    refute grep -xE 'proc|engine|probe|arch' <(includes_of decode; includes_of model; includes_of output; includes_of report)
}

@test "only arch/ knows the CPU" {
    refute grep -rnE '^\s*#\s*(el)?if.*__(x86_64|i386|aarch64|arm)__' "$SOURCE/src"
}

@test "every option of strace is accepted, or refused by name" {
    need_oracle
    for option in $("$STRACE" -h | grep -oP '(^  |, )\K--?[a-zA-Z][\w-]*' | sort -u); do
        run trace "$option"
        [[ $output != *@(invalid option|unrecognized|ambiguous)* ]]
    done
}

@test "-V gives the version" {
    [[ $(trace -V) =~ ^trace\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}
