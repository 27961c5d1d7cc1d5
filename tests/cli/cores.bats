#!/usr/bin/env bats
# --core, on cores from every source and in every state of repair.
# shellcheck disable=SC2154 # the programs print these variables
# shellcheck source=tests/cli/cores.bash
source "$BATS_TEST_DIRNAME/cores.bash"

# shows_deadlock CORE
shows_deadlock() {
    run -0 --separate-stderr trace --core "$1"
    [[ ${lines[0]} == "Core of process $target ("*"), with 3 threads" && -z $stderr ]]
    for text in "DEADLOCK: 2 threads" first_lock second_lock lock_backwards bystander; do
        [[ $output == *"$text"* ]] || { echo "no $text in $1" && false; }
    done
}

@test "our core gives the threads, their stacks and the verdict, and so does the kernel's" {
    for program in "$CORES"/incident{,32}; do
        [[ -x $program ]] || continue
        start_scene "$program" deadlock
        take_ours
        shows_deadlock ours
        take_kernels
        shows_deadlock kernels
        trace --core kernels --json | jq -se '.[1] | .type == "core" and .signal == "SIGABRT" and .threads == 3'
    done
}

@test "gcore's core gives them too" {
    for program in "$CORES"/incident{,32}; do
        [[ -x $program ]] || continue
        start_scene "$program" deadlock
        take_gcores
        shows_deadlock gcores
    done
}

@test "each kind of core answers as the live process does" {
    for program in "$CORES"/graph{,32,-static}; do
        [[ -x $program ]] || continue
        start_scene "$program"
        questions=(--peek server --peek '*(server + 2 * 4)' --refs "$payload" --refs "$dangling"
            --refs "$in_large" --refs "$threaded" --depth 6)
        [[ $program != *32 ]] || unset 'questions[10]' 'questions[11]' # gcore has no thread pointers
        trace -p "$target" "${questions[@]}" >live
        grep -q "heap block $link3 .* <- server " live
        (($(grep -c 'freed heap block' live) == 12))
        take_ours
        take_gcores
        take_kernels
        for core in ours gcores kernels; do
            trace --core "$core" "${questions[@]}" | diff live -
        done
    done
}

@test "a truncated core gives what it has, and says what it lacks" {
    start_scene "$CORES/graph"
    take_ours
    take_gcores
    take_kernels
    for core in ours kernels; do
        truncate -s 1000000 "$core"
        run -0 trace --core "$core" --refs "$account" --depth 2
        [[ $output == *"$core is truncated: it has 1000000 of its "*"heap block $session +16   <- server +8"* ]]
        run -1 trace --core "$core" --peek "$stack_slot"
        [[ $output == *"cannot read $stack_slot: the core is truncated" ]]
        run -0 trace --core "$core"
        [[ $output == *"with 3 threads"*pause* ]]
    done

    # Its notes come last.
    truncate -s 1000000 gcores
    run -1 trace --core gcores
    [[ $output == *"its threads are unknown"*"--peek and --refs can still"* ]]
    run -0 trace --core gcores --refs "$account" --json
    [[ $output == *'{"type":"warning","message":"gcores is truncated'*"\"start\":\"$session\""* ]]
}

@test "a binary that is missing or of another build is not used, and can be put beside the core" {
    mkdir bin
    cp "$CORES/graph" bin/app
    start_scene bin/app
    take_ours
    take_gcores
    for core in ours gcores; do
        rm -f bin/app app
        run -0 trace --core "$core" --refs "$session"
        [[ $output == *"$PWD/bin/app is missing"*"  app+0x"* ]]

        cp "$CORES/incident" bin/app
        run -0 trace --core "$core"
        [[ $output == *"bin/app has another build id ("*pause* && $output != *incident* ]]
        run -1 trace --core "$core" --peek server
        [[ $output == *"there is no symbol 'server'"* ]]

        cp "$CORES/graph" app
        run -0 trace --core "$core" --refs "$session"
        [[ $output != *"build id"* ]]
        has_line "  server +8 (.bss)"
    done
}

@test "what is no core is refused by name" {
    echo text >text
    : >empty
    gzip -c text >packed
    mkfifo pipe
    head -c 30 "$TRACE" >stub
    while IFS='|' read -r file expected; do
        run -1 trace --core "$file"
        [[ $output == *"$expected"* ]] || { echo "$file: $output" && false; }
    done <<END
absent|cannot open absent: No such file
text|text is not a core file
empty|empty is empty
packed|unpack it with gunzip
pipe|not a regular file
stub|header of stub is truncated
$TRACE|but a program or a library
END
}

@test "a core that is damaged at random never crashes or hangs us" {
    need "$CORES/graph-static"
    start_scene "$CORES/graph-static"
    take_ours
    run -0 python3 "$SOURCE/tests/programs/cores/damage.py" ours 1 40 "$TRACE" \
        --peek "$session" --refs "$dangling" --depth 3
    ((output > 40)) # of the 80 runs, most still answered
}
