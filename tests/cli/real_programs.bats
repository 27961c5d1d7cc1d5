#!/usr/bin/env bats
# The four commands that trace exists for, on real programs.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "-f -p shows redis-server's requests, and Ctrl-C leaves it serving" {
    start_redis
    attach -f 2>log
    [[ $(redis-cli -p "$port" set colour teal) == OK ]]
    eventually grep -qE '^\[pid +[0-9]+\] write\([0-9]+, "\+OK\\r\\n", 5' log
    kill -INT "$tracer"
    finish "$tracer"

    ((status == 130))
    grep -qE "^$TRACE: Process $target attached with [0-9]+ threads" log
    grep -qF '"*3\r\n$3\r\nset\r\n$6\r\ncolour\r\n$4\r\ntea"...' log
    is_untraced "$target"
    [[ $(redis-cli -p "$port" get colour) == teal ]]
}

@test "redis-server under load fails no request across attaches of every kind" {
    start_redis
    start redis-benchmark -p "$port" -t incr -c 4 -l -q >benchmark 2>&1
    for options in -f "--lib libc" "--plt -c" "-f --json"; do
        for signal in INT KILL; do
            read -ra words <<<"$options"
            attach "${words[@]}" -q -o log
            before=$(redis-cli -p "$port" incr probe)
            kill "-$signal" "$tracer"
            eventually is_untraced "$target"
            [[ $(redis-cli -p "$port" incr probe) == $((before + 1)) ]]
        done
    done
    refute grep -i error benchmark
}

@test "-p with nginx's master and worker shows a request, and leaves both serving" {
    start_nginx
    attach -f -s 200 -o log -p "$nginx_worker" 2>/dev/null
    curl --silent "http://127.0.0.1:$port/page"
    eventually grep -qE "^$nginx_worker +writev\(.*hello from nginx" log
    grep -qE "^$nginx_worker +(recvfrom\([0-9]+, |<... recvfrom resumed>)\"GET /page HTTP" log
    kill -INT "$tracer"
    finish "$tracer"
    [[ $(curl --silent "http://127.0.0.1:$port/") == "hello from nginx" ]]
}

@test "-e open,connect shows what curl opens and connects to, and nothing else" {
    start_tls_server
    run trace -o log -e open,connect curl --silent --cacert cert.pem \
        --resolve "localhost:$port:127.0.0.1" "https://localhost:$port/hello"

    [[ $status == 0 && $output == "the secret is 42" ]]
    grep -q '^openat(AT_FDCWD, "cert.pem", O_RDONLY) *= [0-9]' log
    grep -qF "{sa_family=AF_INET, sin_port=htons($port), sin_addr=inet_addr(\"127.0.0.1\")}, 16)" log
    refute grep -vE '^(openat|connect)\(|^\+\+\+ exited with 0' log
}

@test "-c counts curl's calls as the log does" {
    start_tls_server
    trace -C -o log curl --silent --insecure "https://127.0.0.1:$port/hello"

    for name in openat connect mmap; do
        [[ $(awk -v name=$name '$NF == name { print $4 }' log) == $(grep -c "^$name(" log) ]]
    done
    [[ $(awk '$NF == "total" { print $4, $5 }' log) == \
        "$(grep -cE '^[a-z].* = [^?]' log) $(grep -c ' = -1 E' log)" ]]
}

@test "--lib libssl shows curl's plaintext" {
    start_tls_server
    run trace -o log -s 100 --lib libssl curl --silent --insecure "https://127.0.0.1:$port/hello"

    [[ $status == 0 && $output == "the secret is 42" ]]
    grep -qE '^SSL_write@libssl\.so\.3\(0x[0-9a-f]+, "GET /hello HTTP/1\.1\\r\\nHost: .*, ([0-9]+)\) += \1$' log
    grep -qE 'SSL_read@libssl\.so\.3(\(0x[0-9a-f]+| resumed>), "HTTP/1\.0 200 ok.*the secret is 42' log
    refute grep -q '^read(' log
}

@test "--lib libssl shows the plaintext of a running server" {
    start_tls_server
    attach --lib libssl -o log 2>/dev/null
    request() {
        curl --silent --insecure "https://127.0.0.1:$port/hello" | grep -q secret
    }
    traced_request() {
        request && grep -q '^SSL_new@libssl' log
    }
    eventually traced_request
    kill -INT "$tracer"
    finish "$tracer"
    request
}
