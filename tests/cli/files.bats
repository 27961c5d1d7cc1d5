#!/usr/bin/env bats
# --files.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

# What the JSON log has for a file of this directory.
row() {
    jq -c --arg path "$(pwd -P)/$1" 'select(.path == $path) | [(.uses | join(",")), .opens, .bytes_read, .bytes_written, .errors]' log
}

@test "each file has its absolute path, its uses, its bytes and its errors" {
    mkdir sub
    head -c 5000 /dev/zero >input
    ln -s input link
    trace --files --json -o log sh -c 'cd sub; dd if=../link of=new bs=1000; echo abc >>new; mv new ./final
        cat .//missing missing .; cat final >copy; rm copy; ls; ../input' >/dev/null 2>&1 || true
    [[ $(row input) == '["read",1,5000,0,{}]' ]]
    [[ $(row sub/new) == '["write,append,create,truncate,rename",2,0,5004,{}]' ]]
    [[ $(row sub/final) == '["read,replace",1,5004,0,{}]' ]]
    [[ $(row sub/copy) == '["write,create,truncate,delete",1,0,5004,{}]' ]]
    [[ $(row sub/missing) == '["",0,0,0,{"ENOENT":2}]' ]]
    [[ $(row sub) == '["read,list",2,0,0,{"EISDIR":1}]' ]]
    [[ $(row sub/../input) == '["",0,0,0,{"EACCES":1}]' ]]
    jq -se 'any(.path // "" | test("/libc\\.so")) and all(.path // "/" | startswith("/"))' log
}

@test "time goes to the file that took it" {
    trace --files --json --inject=fsync:delay_enter=200ms -o log dd if=/dev/null of=slow conv=fsync status=none
    jq -se 'map(select(.path // "" | endswith("/slow")))[0].duration_ns >= 2e8' log
}

@test "a thousand files fit a screen, with the big one and the one that failed; -v lists them all" {
    mkdir -p many/{a,b}
    touch many/{a,b}/{1..500}
    head -c 5000000 /dev/zero >many/a/big
    trace --files -o log sh -c 'cat many/*/* >/dev/null; echo >/dev/full' 2>/dev/null || true
    (($(wc -l <log) <= 40))
    grep -qE '^ +1 +5 MB +- .*/many/a/big  read$' log
    grep -qE '/many/b/\* \((49.|500) files\)  read$' log
    grep -q ' /dev/full  write,create,truncate  ENOSPC$' log
    trace --files -v -o log cat many/*/* >/dev/null
    [[ $(grep -c '/many/./[0-9]*  read$' log) == 1000 ]]
}

@test "past its room, new files are counted under their directory" {
    need python3
    trace --files --json -o log python3 -S -c 'import os
for i in range(1500):
    try: os.open(f"/none/{i}" + "/n" * 1900, os.O_RDONLY)
    except OSError: pass'
    jq -se 'map(select(.path // "" | test("^/(none|\\*)"))) | any(.group) and (map(.errors.ENOENT) | add) == 1500' log
}

@test "nginx, attached, shows what it serves with sendfile and the log that it had open" {
    write_nginx_config
    head -c 70000 /dev/zero >page
    sed -i -e 's|return 200 .*;|root .; sendfile on;|; s/access_log off/access_log access.log/' \
        -e 's/^daemon off;/& master_process off;/' nginx.conf
    start "${nginx[@]}"
    target=$started
    eventually is_listening "$port"
    attach --files --json -o log 2>messages
    eventually grep -q attached messages
    curl --silent --noproxy '*' "http://127.0.0.1:$port/"{page,page,none} >/dev/null
    eventually grep -q none access.log
    kill "$target"
    finish "$tracer"
    [[ $(row page) == '["read",2,140000,0,{}]' && $(row none) == '["",0,0,0,{"ENOENT":1}]' ]]
    [[ $(row access.log) == "[\"inherited,append\",0,0,$(stat -c %s access.log),{}]" ]]
}
