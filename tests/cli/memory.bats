#!/usr/bin/env bats
# --peek and --refs. cores.bats checks that cores give the same answers.
# shellcheck disable=SC2154 # the programs print these variables
# shellcheck source=tests/cli/cores.bash
source "$BATS_TEST_DIRNAME/cores.bash"

ask() {
    run -0 --separate-stderr trace -p "$target" "$@"
}

# has_word OFFSET VALUE EXPLANATION
has_word() {
    has_line "$(printf '  +%-3d 0x%016x  %s' "$@")"
}

@test "--peek explains eight words" {
    start_scene "$CORES/graph"
    ask --peek server
    [[ ${lines[0]} == "$server: server (.bss)" && ${#lines[@]} == 9 ]]
    has_word 0 8080 8080
    has_word 8 "$session" "heap block $session, 56 bytes"
    has_word 24 "$pooled" "anonymous memory"
    has_word 32 "$hostile" '"\33[2J\"quoted\"\n" in heap block '"$hostile, 24 bytes"
    has_word 56 "$arena_block" "heap block $arena_block, 200 bytes"

    ask --peek '*(server+8)'
    [[ ${lines[1]} == *'"alice" in graph+0x'*' (.rodata)' && ${lines[2]} == *' -42' ]]
    [[ ${lines[4]} == *'the characters "a note i"' && ${lines[7]} == *' make_session (.text)' ]]
    ask --peek "$stack_slot" --peek stdout --peek "$session + 24" -s 6
    [[ $output == "$stack_slot: thread $keeper, stack frame "?" (hold_on_stack graph.c:"* ]]
    [[ $output == *"_IO_2_1_stdout_ (.data of libc.so.6)"*'"a note"... in heap block '"$session +24"* ]]
    still_runs
}

@test "expressions follow pointers, and their mistakes are named" {
    start_scene "$CORES/graph"
    take_ours
    for expression in "*(*(server+16)+8)" " * ( *( $server + 0x10 ) + 2*4 ) " "*(*(&server+24-8)+8)" "$((link1))"; do
        [[ $(trace --core ours --peek "$expression") == "$link1: "* ]]
    done
    while IFS='|' read -r expression expected; do
        run -1 trace --core ours --peek "$expression"
        [[ $output == *"$expected"* ]] || { echo "$expression: $output" && false; }
    done <<END
*(server+8|expected ) at its end
server 8|expected +, - or * at '8'
|expected a number, a symbol
7f57f44f2000|needs 0x
0x1ffffffffffffffff|too large
sevrer|did you mean 'server'
**server|cannot read 0x1f90: nothing is mapped there
$(printf '(%.0s' {1..300})1|too deep
END
}

@test "--peek names the class of a vtable, even in a stripped program" {
    need "$CORES/shapes"
    need strip
    strip -o stripped "$CORES/shapes"
    for program in ./stripped "$CORES/shapes"; do
        start_scene "$program"
        ask --peek "*$favourite" --refs "$canvas"
        [[ ${lines[0]} == "$square: heap block $square (class art::Square), "* ]]
        [[ ${lines[1]} == *" vtable for art::Square" && ${lines[3]} == *" vtable for art::Square" ]]
        has_line "  heap block $square +8 (class art::Square)"
    done
    ask --json --peek '*art::favourite'
    jq -se '.[1].words | .[0].points_to.vtable_of == "art::Square" and .[3].points_to.string == "unit square"' <<<"$output"
}

@test "--refs gives each referrer with its owner" {
    start_scene "$CORES/graph"
    ask --refs "$account"
    [[ ${lines[0]} == "$account is pointed to by" ]]
    has_line "  heap block $session +16"
    [[ $output == *"  thread $sleeper, register "@(r8|x4)* ]]

    ask --refs '*for_thread'
    has_line "  for_thread (.bss)"
    has_line "  heap block $arena_block +24"
    [[ $output == *"thread $keeper, stack frame "?" (hold_on_stack graph.c:"*") at $stack_slot"* ]]
    [[ $output == *"thread $keeper, thread-local storage at "* ]]

    ask --refs "$in_large"
    has_line "  heap block $large +524288"
    has_line "  heap block $aligned +8192"
    ask --refs "$account + 1"
    [[ $output == *"is pointed to by nothing" ]]
}

@test "freed blocks are told from those in use, wherever malloc keeps them" {
    start_scene "$CORES/graph"
    ask --json --refs "$dangling"
    jq -se --arg reused "$reused" '.[1].referrers | map(select(.kind == "heap_block")) |
        length == 13 and map(select(.stale | not).start) == [$reused]' <<<"$output"
    has_line '{"type":"header","format":"trace","version":1}'
}

@test "--depth follows referrers toward a global, and no further than it says" {
    start_scene "$CORES/graph"
    chain="  heap block $link3 +16   <- heap block $link2 +8"
    ask --refs "$payload" --depth 2
    has_line "$chain"
    ask --refs "$payload" --depth 50
    has_line "$chain   <- heap block $link1 +8   <- heap block $link0 +8   <- server +16 (.bss)"
    ask --refs "$shared" --depth 2
    has_line "  anonymous memory at $(hex $((pooled + 768)))   <- (to 768 bytes before) server +24 (.bss)"
    ask --refs "$account" --depth 2 --json
    jq -se --arg session "$session" '.[1].referrers[0] | .start == $session and .offset == 16 and
        (.chain[0] | .symbol == "server" and .offset == 8 and .value == $session)' <<<"$output"
}

@test "--at-offset gives the objects, with any allocator" {
    start_scene "$CORES/graph"
    ask --refs "$shared" --at-offset 768 --depth 2
    [[ ${lines[0]} == "$shared is held at offset 768 by" && $output != *$decoy* ]]
    has_line "  $pooled  anonymous memory   <- server +24 (.bss)"
    [[ $output == *"  $slotted  heap block $slotted"* ]]

    need "$CORES/graph-musl"
    start_scene "$CORES/graph-musl"
    ask --refs "$shared" --at-offset 0x300 --json
    jq -se --arg a "$slotted" --arg b "$pooled" '.[1].referrers | (map(.object) | contains([$a, $b])) and
        all(.kind != "heap_block")' <<<"$output"
}

@test "a damaged heap is read up to the damage" {
    start_scene "$CORES/graph" overflow
    take_kernels
    run -0 trace --core kernels --refs "$account" --refs "$payload"
    [[ $output == *"the heap is damaged or unreadable at $(hex $((link1 - 16)))"* ]]
    has_line "  heap block $session +16"
    has_line "  anonymous memory at $(hex $((link3 + 16)))"
}

@test "a search of a live process touches none of its untouched pages" {
    start_scene "$CORES/ballast" 8 0 sparse
    before=$(status_field "$target" VmPTE)
    ask --refs '*needle'
    has_line "  anonymous memory at $(hex $((bulk + 8388608)))"
    ((EUID != 0 || ${before% kB} + 64 > $(status_field "$target" VmPTE | tr -d kB)))
    still_runs
}

@test "a value of redis-server leads back to its server struct, through jemalloc's memory" {
    need redis-server
    port=$(free_port)
    start redis-server --bind 127.0.0.1 --port "$port" --save '' --enable-debug-command yes >redis.log
    target=$started
    eventually is_listening "$port"
    redis-cli -p "$port" debug populate 5000
    redis-cli -p "$port" set greeting "hello, with enough after it for a string of its own"
    value=$(redis-cli -p "$port" debug object greeting | grep -o '0x[0-9a-f]*')
    ask --peek "$value" --refs "$value" --depth 12
    [[ ${lines[2]} == *'"hello, with enough'* && $output == *"<- server +"*" (.bss)"* ]]
    [[ $(redis-cli -p "$port" ping) == PONG ]]
}

@test "the heap of a forked nginx worker is walked" {
    start_nginx
    target=$nginx_worker
    ask --refs '*ngx_cycle' --peek '*ngx_cycle'
    has_line "  ngx_cycle (.bss)"
    [[ $output == *": heap block 0x"* && $stderr != *damaged* ]]
}

@test "options that do not apply are refused" {
    while IFS='|' read -r expected arguments; do
        # shellcheck disable=SC2086
        run -1 trace $arguments
        [[ $output == *"$expected"* ]] || { echo "$arguments: $output" && false; }
    done <<'END'
--peek needs --core FILE or -p PID|--peek 1
--depth must be given with --refs|--core c --peek 1 --depth 2
--at-offset must be given with --refs|--at-offset 8 true
--core reads a file, so it takes no -p|--core c -p 4194305
-f cannot go with --refs|--core c --refs 1 -f
--format=svg is for a trace|--core c --format=svg
--dump cannot go with --core|--core c --dump d
argument: '8x'|--core c --refs 1 --at-offset 8x
argument: '0'|--core c --refs 1 --depth 0
END
}
