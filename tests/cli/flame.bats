#!/usr/bin/env bats
# The formats of a flame graph, --flame, and graphs of traced calls.
# shellcheck source=tests/cli/graphs.bash
source "$BATS_TEST_DIRNAME/graphs.bash"

HOSTILE=('a<b>&lt"c'\''' '</script><script>alert(1)</script>' ']]><![CDATA[' 'App\Model' 'naïve 函数')

write_sample() {
    cat >in.folded <<'END'
app;main;request;render 20
app;main;request;parse 30
app;main;idle;sleep_[w] 25
app;main;request;parse;parse;read_[k] 15
app;main;Script_[j] 9.99
app;main;tiny;tinier 0.01
END
}

write_hostile() {
    printf 'main;%s 1\n' "${HOSTILE[@]}" 'semi\x3bcolon' $'esc\e[31m' $'bad\xff' $'\xef\xbf\xbf' >in.folded
}

# The titles of the frames, by a real XML parser.
titles() {
    PYTHONUTF8=1 python3 -c 'import sys, xml.etree.ElementTree as tree
for title in tree.parse(sys.argv[1]).findall("*[@id=\"frames\"]/*/{*}title"): print(title.text)' "$1"
}

browse() {
    need chromium
    need node
    timeout 120 node "$SOURCE/tests/programs/profile/browse.js" "$@"
}

pprof() {
    need go
    HOME=$PWD GOCACHE=$BATS_FILE_TMPDIR go tool pprof "$@"
}

@test "frames are merged and in alphabetical order, in a file that needs no other" {
    write_sample
    trace --flame in.folded -o out.svg
    diff <(titles out.svg) - <<'END'
all (100 samples, 100.00%)
app (100 samples, 100.00%)
main (100 samples, 100.00%)
idle (25 samples, 25.00%)
sleep (25 samples, 25.00%)
request (65 samples, 65.00%)
parse (45 samples, 45.00%)
parse (15 samples, 15.00%)
read (15 samples, 15.00%)
render (20 samples, 20.00%)
Script (9.99 samples, 9.99%)
END
    refute grep -E 'href|src=|url\(|@import' out.svg
    trace --flame - <in.folded | sed 's/ of -/ of in.folded/' | cmp - out.svg
}

@test "hover, zoom, reset, search and the icicle work in a browser" {
    write_sample
    trace --flame in.folded -o out.svg
    browse out.svg hover=request show=details show=frames click=request show=frames press=reset \
        press=search 'type=^pa.*e$|tinier' show=matched press=icicle click=parse show=frames \
        press=search 'type=(' show=matched key=Escape show=matched screenshot=out.png >seen
    diff seen - <<'END'
request (65 samples, 65.00%)
0 100 180 label all
0 100 163 user app
0 100 146 user main
0 25 129 user idle
0 25 112 waiting sleep
25 65 129 user request
25 45 112 user parse
25 15 95 user parse
25 15 78 kernel read
70 20 112 user render
90 10 129 jit Script
0 100 146 user+caller main
0 100 163 user+caller app
0 100 180 label+caller all
0 100 129 user request
0 69 112 user parse
0 23 95 user parse
0 23 78 kernel read
69 31 112 user render
Matched: 45.01%
0 100 129 user+caller request
0 100 112 user+caller main
0 100 95 user+caller app
0 100 78 label+caller all
0 100 146 user+match parse
0 33 163 user+match parse
0 33 180 kernel read
Not a regular expression

END
}

@test "a browser shows hostile names as text, and a zoom finds frames that were too narrow" {
    write_hostile
    echo 'main;small;wide 0.5'$'\n''main;small;narrow 0.001' >>in.folded
    trace --flame in.folded -o out.svg
    refute grep narrow <(titles out.svg)
    browse out.svg show=frames click=small show=frames >seen
    for name in "${HOSTILE[@]}" 'semi;colon' narrow; do
        grep -qF "user $name" seen
    done
}

@test "two files give the difference, by share" {
    printf 'main;same 25\nmain;grew 25\nmain;gone 50\n' >old.folded
    printf 'main;same 50\nmain;grew 150\n' >new.folded
    trace --flame old.folded new.folded -o out.svg
    titles out.svg | grep -qxF 'grew (150 samples, 75.00%; before: 25 samples, 25.00%)'
    [[ $(trace --flame old.folded --flame new.folded --format=folded) == $'main;gone 50 0\nmain;grew 25 150\nmain;same 25 50' ]]
    trace --format=text --flame old.folded new.folded | grep -qE '^ +75.0% +\+50.0 .* grew$'
    [[ $(browse out.svg show=frames press=before show=frames | cut -d ' ' -f 2,4,5 | grep -v 100 | xargs) == \
        '75 grew grew 25 same same 50 shrank gone 25 grew grew 25 same same' ]]
}

@test "names stay text in every format" {
    write_hostile
    for format in svg folded json text; do
        trace --flame in.folded --format=$format >out.$format
        refute grep -q $'\e\\|\xff' out.$format
    done
    for name in "${HOSTILE[@]}" 'semi;colon' 'esc\033[31m' 'bad\377'; do
        titles out.svg | grep -qF "$name (1 "
        jq -se --arg name "$name" 'any(.name == $name)' out.json
        grep -qF "  $name" out.text
    done
    grep -qxF 'main;semi\x3bcolon 1' out.folded
    trace --flame out.folded --format=folded | cmp - out.folded
}

@test "a process's name stays text" {
    cp "$WORKLOAD" $'a;<b>&\e\n'
    profile --profile ./$'a;<b>&\e\n' burn 50
    share_is '^a\\x3b<b>&\\033\\n;' 90 100
}

@test "go tool pprof reads a profile, and hostile names" {
    trace --profile --frequency 999 -o out.pb.gz "$WORKLOAD" burn 200
    pprof -top -cum out.pb.gz >top
    grep -q '^Type: cpu$' top
    grep -qE '% +(1[5-9]|2[0-9])[0-9](\.[0-9]+)?ms +[0-9.]+%  burn$' top
    write_hostile
    trace --flame in.folded -o out.pprof
    pprof -symbolize=none -raw out.pprof >raw
    for name in "${HOSTILE[@]}" 'semi;colon'; do
        grep -qF " $name :0" raw
    done
}

@test "folded files are read as people save them" {
    printf '\xef\xbb\xbfmain;a b c\t2\r\n\r\n  \n# a remark\nmain;tab\there   3  \r\nmain;a b c 1e1\rmain;f 1 4' >in.folded
    [[ $(trace --flame in.folded --format=folded) == $'main;a b c 12\nmain;f 1 4\nmain;tab\there 3' ]]
    python3 -c 'print(";".join(["f"] * 200000), 1)' >deep.folded
    trace --flame deep.folded --format=folded | cmp - deep.folded
}

@test "a bad line is named by its number, and costs no earlier graph" {
    echo kept >out.svg
    for line in 'main;parse' 'main;parse -1' 'main nan' 'main 0x10' 'main 1e99' 'main 1e-308' '42' 'ma\0in 1'; do
        printf "main 1\r\n\r\n%b\nmain 2\n" "$line" >in.folded
        run -1 trace --flame in.folded -o out.svg
        [[ $output == *'in.folded: line 3: '* && $(<out.svg) == kept ]]
    done
    run -1 trace --flame /dev/null
    [[ $output == *'has no stacks' ]]
    run -1 trace --flame missing
    [[ $output == *'cannot open missing: No such file'* ]]
    run -1 trace --flame .
    [[ $output == *'Is a directory' ]]
    run -1 trace --flame a b c
    [[ $output == *"'c' is a third" ]]
}

@test "the table counts a function that recurses once" {
    write_sample
    on_terminal "$TRACE --flame in.folded" | grep -qE '^ +30.0% +30 +45.0% +45  parse$'
}

@test "the table gets past a long trunk of callers" {
    echo "$(seq -s ';' -f 'layer%.0f' 40);work 7" >in.folded
    trace --flame in.folded --format=text | sed -n '/by total/,$p' >table
    grep -q '(34 more that only lead to these)' table
    [[ $(tail -n 2 table | awk '{ print $NF }' | xargs) == 'layer40 work' ]]
}

@test "-k draws syscalls by stack, weighted by time" {
    for engine in '' --fast; do
        trace ${engine:+"$engine"} -k -e clock_nanosleep -o out.folded "$WORKLOAD" waits 50
        between 50000000 "$(weight ';main;waits;doze;nap;.*;clock_nanosleep_\[k\] ')" 9000000000
        between 100000000 "$(weight ';main;waits;slumber;nap;')" 9000000000
        refute grep -v nanosleep out.folded
    done
    trace -k --format=svg "$WORKLOAD" waits 10 >out.svg
    titles out.svg | grep -qE '^slumber \([0-9.]+ m?s, '
}

@test "-k draws library calls, and counts the time of nested ones once" {
    before=${EPOCHREALTIME/./}
    trace -k --func slumber --func nap --func nanosleep@libc -o out.folded "$WORKLOAD" waits 100
    between 400000 $(($(weight .) / 1000)) $((${EPOCHREALTIME/./} - before))
    between 200000000 "$(weight ';slumber;nap;sleep_for;nanosleep ')" 9000000000
    trace -k --plt -o out.folded "$WORKLOAD" waits 10
    has_stack ';main;waits;doze;nap;sleep_for;nanosleep [0-9]+$'
}
