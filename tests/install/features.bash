# What an installed trace must do. The tests define `installed`, which runs a command where that
# trace is on the PATH, in a directory that holds the program `subject`.
# shellcheck source=tests/cli/helpers.bash disable=SC2154
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

build_subject() {
    cc -O0 -g -o "$1/subject" "${@:2}" "$SOURCE/tests/install/subject.c"
}

traces_syscalls() {
    run -0 installed trace -kk -e open ./subject
    [[ $output == *'"/missing", O_RDONLY)'*ENOENT*open_missing_file*subject.c:*main* ]]
    run -0 installed trace --why ./subject
    [[ $output == */missing* ]]
    run -0 installed trace -k -e getppid --format svg ./subject
    [[ $output == *'<svg'*'<style'*'<script'*'</svg>'* ]]
}

traces_library_calls() {
    run -0 installed trace --plt ./subject
    [[ $output == *'getenv@libc.so.6("FILE")'* ]]
    run -0 installed ltrace -e getenv ./subject
    [[ $output == *'subject->getenv("FILE")'* ]]
    run installed trace --leaks=heap ./subject
    [[ $output == *lost*lose_memory* ]]
    run installed trace --heap-check ./subject misuse
    [[ $output == *double?free*misuse_heap* ]]
}

records_in_process() {
    [[ $(uname -m) == x86_64 ]] || return 0
    run -0 installed trace --fast -d -c ./subject
    [[ $output =~ \ [0-9]{3,}\ calls\ recorded\ in\ process ]]
}

# The URL is read by libcurl, and refused before anything is sent.
loads_libcurl() {
    run -1 installed trace --otlp nonsense ./subject
    [[ $output == *nonsense* && $output != *libcurl* ]]
}

does_everything() {
    traces_syscalls
    traces_library_calls
    records_in_process
    loads_libcurl
    [[ $(installed trace --version) == "trace $VERSION" ]]
}

# has_documents SHARE_DIRECTORY: all that the man pages and the README point to.
has_documents() {
    local share=$1 page file

    for page in trace trace-ltrace; do
        zcat -f "$share/man/man1/$page".1* | sed -n 1,5p | grep -F "\"trace $VERSION\""
    done
    for file in $(zcat -f "$share"/man/man1/trace* "$share/doc/trace/README.md" |
        sed 's/\\-/-/g' | grep -oP '\bdocs/[\w.-]+\w' | sort -u); do
        [[ -s $share/doc/trace/$file ]] || { echo "no $file" && false; }
    done
    ls "$share"/{trace/trace.schema.json,bash-completion/completions/trace} \
        "$share"/{zsh/*/_trace,fish/vendor_completions.d/trace.fish}
}
