#!/usr/bin/env bats
# --leaks=heap, and --heap-check on a running process.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

PLANTED=$BIN/leaks/planted

# Prints "state function bytes" for each of the program's functions that has allocated.
by_function() {
    jq -rs '[.[] | select(.type == "heap_group") |
             {state, bytes, name: first(.stack[].function // empty | select(test("lose_|keep_")))}] |
            group_by([.state, .name])[] | "\(.[0].state) \(.[0].name) \(map(.bytes) | add)"' log
}

lost_bytes() {
    jq -s '[.[] | select(.type == "heap_usage").lost.bytes] | add' log
}

# expect_blocks ROUNDS
expect_blocks() {
    by_function | sed 's/^growing/steady/' | sort | diff - <(
        cat <<END
lost lose_aligned $((524 * $1))
lost lose_calloc $((150 * $1))
lost lose_cycle $((${NODE:-56} * 2 * $1))
lost lose_malloc $((24 * $1))
lost lose_realloc $((700 * $1))
steady keep_after_failure 3000
steady keep_by_middle 1000
steady keep_in_list $((${NODE:-56} * $1))
steady keep_in_thread_local 2000
steady keep_on_stack 5000
END
    )
}

need_library() {
    library=$(PATH=$PATH:/sbin ldconfig -p | awk -v name="$1" '$1 == name { print $NF; exit }')
    [[ -n $library ]] || skip "needs $1"
}

start_server() {
    mkfifo input
    exec 9<>input
    start "$BIN/leaks/server" <input >out 2>errors 9>&-
    await_ready
}

attach_to_server() {
    attach -o log "$@" 2>messages 9>&-
    eventually grep -q attached messages
}

has_answered() {
    (($(grep -c ^did out) >= $1))
}

request() {
    local before
    before=$(grep -c ^did out) || true
    printf %s "$1" >&9
    eventually has_answered $((before + ${#1}))
}

detach() {
    kill -INT "$tracer"
    finish "$tracer"
}

@test "each block is lost or kept as planted, by stops and in process" {
    for rounds in 2 500; do
        trace --leaks=heap --json -o log "$PLANTED" blocks $rounds
        expect_blocks $rounds
    done
}

@test "nearly every call is recorded in process, with no word of --fast" {
    [[ $(trace --fast --leaks=heap "$PLANTED" blocks 9 2>&1) != *"ordinary way"* ]] ||
        skip "needs the in-process path"
    trace -d --leaks=heap -o log "$PLANTED" blocks 5000 2>debug
    (($(grep -oP '\d+(?= calls recorded in process)' debug) > 70000 && $(wc -l <debug) < 3000))
}

@test "a static program's heap is followed" {
    [[ -x $PLANTED-static ]] || skip "needs a static C library"
    trace --leaks=heap --json -o log "$PLANTED-static" blocks 200
    expect_blocks 200
    strip -o stripped "$PLANTED-static"
    run trace --leaks=heap ./stripped blocks 1
    [[ $output == *"is not followed: it is static, and has no symbol for malloc"* ]]
}

@test "a 32-bit program's heap is followed, in silence" {
    [[ -x ${PLANTED}32 ]] || skip "needs a 32-bit compiler"
    trace --leaks=heap --json -o log "${PLANTED}32" blocks 20 2>messages
    NODE=52 expect_blocks 20
    [[ ! -s messages ]]
}

@test "musl's heap is followed" {
    [[ -x $PLANTED-musl ]] || skip "needs musl-gcc"
    trace --leaks=heap --json -o log "$PLANTED-musl" blocks 200
    expect_blocks 200
}

check_allocator() {
    need_library "$1"
    trace --leaks=heap --json -o log -E "LD_PRELOAD=$library" "$PLANTED" blocks 200
    expect_blocks 200
    [[ -x $BIN/leaks/operators ]] || return 0
    trace --leaks=heap --json -o log -E "LD_PRELOAD=$library" "$BIN/leaks/operators" 200
    by_function | grep -x "lost shop::lose_objects $((533 * 200))"
}

@test "jemalloc's heap is followed" {
    check_allocator libjemalloc.so.2
}

@test "tcmalloc's heap is followed" {
    check_allocator libtcmalloc_minimal.so.4
}

@test "a C++ block is named by the code that said new" {
    [[ -x $BIN/leaks/operators ]] || skip "needs a C++ compiler"
    trace --leaks=heap -o log "$BIN/leaks/operators" 100
    grep -E '^LOST +33.3 KB +100 blocks .* shop::lose_objects operators.cc:[0-9]+ < main$' log
    grep -E '^steady +8 KB +1 block +shop::keep_ledger operators.cc:[0-9]+ < main, reachable from shop::ledger$' log
    (($(grep -c ^LOST log) == 3))
}

@test "anonymous mappings count, less what was unmapped, and can keep blocks" {
    trace --leaks=heap --json -o log "$PLANTED" mappings 100
    by_function >found
    grep -x "lost lose_mapping $((100 * 3 * 4096))" found
    grep -x "steady keep_in_mapping $((4096 + 4000))" found
}

@test "blocks that pass between threads under signals are all accounted for" {
    trace --leaks=heap --json -o log "$PLANTED" threads,sleeper 5000
    by_function | diff - <(printf '%s\n' "lost lose_in_thread $((4 * 5000 * 200))" 'steady keep_on_stack 10000')
    (($(grep -c pass_blocks log) == 1))
}

@test "lost bytes agree with Valgrind's" {
    need valgrind
    valgrind --leak-check=full --log-file=theirs "$PLANTED" blocks,threads 50
    trace --leaks=heap --json -o log "$PLANTED" blocks,threads 50
    (($(lost_bytes) == $(tr -d , <theirs | awk '/(definitely|indirectly) lost:/ { sum += $4 } END { print sum }')))
}

@test "a program that is killed is scanned, and its status is kept" {
    ulimit -c 0
    run trace --leaks=heap --json -o log "$PLANTED" blocks,crash 3
    ((status == 139))
    expect_blocks 3
}

@test "a forked child answers for its own blocks, and an exec for none" {
    trace --leaks=heap --json -o log sh -c 'exec "$0" child 100' "$PLANTED" 2>messages
    jq -r 'select(.type == "heap_usage") | "\(.comm) \(.has_older_blocks) \(.lost.bytes)"' log |
        diff - <(printf '%s\n' 'planted true 2400' 'planted false 150')
    [[ ! -s messages ]]
}

@test "a running server's blocks are lost, growing or steady, and it goes on" {
    start_server
    request rr
    attach_to_server --leaks=heap
    request rrrrrrrrrr
    detach
    cat log
    grep -E '^server \(pid [0-9]+\) has 40 KB lost, .* of what it allocated in ' log
    grep -E '^LOST +40 KB +200 blocks +\+[0-9.]+ K?B/s  remember_session server.c:[0-9]+ < handle < main$' log
    grep -E '^GROWING +819 KB +200 blocks +\+[0-9.]+ KB/s  history_add server.c.*, reachable from history$' log
    grep -E '^GROWING +24 KB +1 block .* journal_extend .*, reachable from journal$' log
    grep -E '^steady +65.5 KB +16 blocks +cache_put server.c.*, reachable from cache$' log
    request r
    trace -q --leaks=heap --for 100ms -o log -p "$target"
    grep -x 'No allocation was seen.' log
    request r
}

@test "a running server's leak is found in jemalloc's heap too" {
    need_library libjemalloc.so.2
    LD_PRELOAD=$library start_server
    attach_to_server --leaks=heap --json
    request rrrrrrrrrrrrrrr
    detach
    (($(lost_bytes) >= 200 * 90 && $(lost_bytes) <= 200 * 300)) # its cache may hide 200 blocks
}

@test "a block is named by a library that has been unloaded" {
    echo 'void *malloc(unsigned long); void lose_in_plugin(void) { *(char *)malloc(7777) = 0; }' |
        cc -w -shared -fPIC -x c -o plugin.so -
    trace --leaks=heap --json -o log /usr/bin/python3 -c 'import ctypes, _ctypes
plugin = ctypes.CDLL("./plugin.so")
for _ in range(50): plugin.lose_in_plugin()
_ctypes.dlclose(plugin._handle)'
    (($(by_function | awk '$2 == "lose_in_plugin" { sum += $3 } END { print sum }') == 50 * 7777))
}

@test "a server goes on when trace is killed" {
    start_server
    attach_to_server --leaks=heap
    request rr
    kill -KILL "$tracer"
    eventually is_untraced "$target"
    request r.
}

@test "--sample scales its estimate, and tells a lost list from a kept one" {
    trace --leaks=heap --sample 10K --json -o log "$PLANTED" blocks 20000
    jq -se 'first(.[] | select(.type == "heap_usage")) | .sample_bytes == 10000' log
    by_function | sed 's/^growing/steady/' | awk '
        BEGIN { each["lose_realloc"] = 700; each["lose_aligned"] = 524; each["lose_cycle"] = 112; each["keep_in_list"] = 56 }
        $2 in each { share = $3 / (20000 * each[$2]); print $0, share
                     good += ($1 == "lost") == ($2 ~ /^lose/) && (share - 1) ^ 2 < 30 * 10000 / (20000 * each[$2]) }
        END { exit good != 4 }'
    refute grep give_back log
}

@test "a flame graph weighs the live bytes" {
    trace --leaks=heap --format=folded "$PLANTED" blocks 10 >folded
    grep -E ';main;.*lose_realloc;\[lost\] 7000$' folded
    trace --leaks=heap -o heap.svg "$PLANTED" blocks 10
    grep -q lose_realloc heap.svg
    python3 -c 'import xml.dom.minidom as dom; dom.parse("heap.svg")'
}

@test "--leaks alone reports descriptors and heap, beside library calls" {
    trace --leaks --lib libc --func '!memset' -o log "$PLANTED" blocks 30
    grep -x 'Every descriptor that was opened was closed.' log
    grep -E '^LOST +21 KB +30 blocks .* lose_realloc' log
    (($(grep -c ' calloc@.*(3, 50)' log) == 30))
}

@test "sqlite3, python3 and redis-server lose nothing" {
    need sqlite3
    trace --leaks=heap --json -o log sqlite3 :memory: 'select count(*) from generate_series(1, 1000)' >out
    (($(lost_bytes) == 0 && $(<out) == 1000))
    trace --leaks=heap --json -o log /usr/bin/python3 -c 'import json; json.dumps(list(range(9999)))'
    (($(lost_bytes) == 0))
    start_redis
    attach_to_server --leaks=heap --json
    redis-benchmark -p "$port" -q -n 2000 -r 100000 -t set,lpush -P 10 >/dev/null || { cat redis.log messages && false; }
    detach
    (($(lost_bytes) == 0))
    grep -q '"type":"heap_group"' log
    [[ $(redis-cli -p "$port" llen mylist) == 2000 ]]
}

# check_frees REQUEST STATUS
check_frees() {
    rm -f input out messages
    start_server
    attach_to_server --heap-check
    request "${WARMING:-}"
    printf %s "$1" >&9
    if (($2 != 1)); then
        request r
        kill -INT "$tracer"
    fi
    finish "$tracer"
    cat log
    ((status == $2))
    grep -q 'Only frees were checked' log
}

@test "--heap-check -p finds a double free with its three stacks, by stops and in process" {
    ulimit -c 0
    for WARMING in '' r..........; do
        check_frees d 1
        grep -E '^double free: 0x[0-9a-f]+, a block of 8000 bytes, in server' log
        [[ $(grep -A1 -E '^  [a-z]' log | grep -oP '^    \K\w+' | xargs) == 'release_again release make' ]]
    done
    WARMING='' check_frees D 1
    grep -q '^double free' log
    refute grep -q allocated: log
}

@test "--heap-check -p finds invalid frees, and none in a block from before the attach" {
    ulimit -c 0
    check_frees o 130
    grep -q '^No heap errors' log
    for case in 'i 32 bytes into a block of 8000' 'I 4000 bytes into a block of 8000' 's on the stack' 'g own data'; do
        check_frees "${case%% *}" 1
        grep "^invalid free: .*${case#* }" log
    done
}

@test "--heap-check -p finds nothing wrong in redis-server" {
    start_redis
    attach_to_server --heap-check
    redis-benchmark -p "$port" -q -n 1000 -P 10 -r 100 -t set,lpush,lpop,sadd >/dev/null
    detach
    grep -q '^No heap errors' log
}

@test "wrong uses are refused by name" {
    run -1 trace --sample 4096 true
    [[ $output == *"--sample must be given with"* ]]
    for size in 0 -1 4x 99G 99999999999999999999 ''; do
        run -1 trace --leaks=heap --sample "$size" true
        [[ $output == *"invalid --sample argument"* ]]
    done
    run -1 trace --leaks --format=svg -o graph true
    [[ $output == *"give --leaks=heap alone"* ]]
}
