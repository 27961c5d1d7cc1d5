#!/usr/bin/env bats
# The worked examples of CONTRIBUTING.md work, and the docs name only files that exist.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# block PATH: the rest of the code block whose first line is a comment that names the file.
block() {
    awk -v path="$1" '/^```/ { inside = 0 } inside; /^(#|\/\*) / && index($0, path) { inside = 1 }' \
        "$SOURCE/CONTRIBUTING.md"
}

@test "the syscall and the prototype are as the source has them" {
    for path in syscalls/file/file.def arch/{x86_64,i386,aarch64}/syscalls.def tests/probes/file.c \
        prototypes/libc/runtime.def; do
        block "$path" | grep . >quoted
        refute grep -vxFf "$SOURCE/$path" quoted
    done
}

@test "the prototype shows its call" {
    need cc
    cc -D_GNU_SOURCE -x c -o program - <<'END'
#include <stdlib.h>
int main(void) { char text[] = "size=4,ro", *at = text, *value; return getsubopt(&at, (char *[]){"size", NULL}, &value); }
END
    trace --func getsubopt -o log ./program
    grep -F 'getsubopt@libc.so.6(["size=4,ro"] => ["ro"], ["size"], ["4"]) = 0' log
}

@test "the report builds, and answers in text and in JSON" {
    need make
    mkdir report
    block src/report/threads.c >threads.c
    cat "$SOURCE/src/report/kinds.h" <(block src/report/kinds.h) >report/kinds.h
    block src/cli/options/reports.c >row
    sed '/{0, "files",/r row' "$SOURCE/src/cli/options/reports.c" >reports.c

    # With the build's own flags and objects, none of which is remade.
    MAKEFLAGS='' make --silent -C "$BUILD" --old-file=Makefile --eval "example:
	\$(COMPILE) -iquote $PWD -c -o $PWD/threads.o $PWD/threads.c
	\$(COMPILE) -iquote $PWD -c -o $PWD/reports.o $PWD/reports.c
	\$(subst -o example,-o $PWD/trace,\$(trace_LINK)) $PWD/*.o \$(trace_OBJECTS) \$(trace_LDADD) \$(LIBS)" example
    TRACE=$PWD/trace
    [[ $(trace --threads sh -c '/bin/true; /bin/true; :' 2>&1) == 'Threads: 3' ]]
    [[ $(trace --threads --json true 2>&1) == *'{"type":"threads","count":1}' ]]
    [[ $(trace --help) == *'--threads  '*'how many threads ran'* ]]
}

@test "the links and paths in the docs lead somewhere, and the README lists every page" {
    local page name

    for page in "$SOURCE"/*.md "$SOURCE"/docs/*.md; do
        while read -r name; do
            [[ -e ${page%/*}/$name ]] || { echo "$page links to $name" && false; }
        done < <(grep -oP '\]\(\K[^#):]+(?=[#)])' "$page")
        while read -r name; do
            [[ -e $SOURCE/$name ]] || { echo "$page names $name" && false; }
        done < <(grep -oP '`\K(arch|bench|docs|man|prototypes|scripts|src|syscalls|tests)/[a-z0-9_./-]+(?=[` ])' "$page")
    done
    for page in "$SOURCE"/docs/*.md; do
        grep -qF "(docs/${page##*/})" "$SOURCE/README.md" || { echo "the README lacks $page" && false; }
    done
}
