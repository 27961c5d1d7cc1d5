#!/usr/bin/env bats
# The built-in prototypes: against the real headers, and on real programs.
# shellcheck source=tests/cli/helpers.bash disable=SC2016
source "$BATS_TEST_DIRNAME/helpers.bash"

CHECK=$BIN/prototypes/check
PYTHON=/usr/bin/python3

need_header() {
    need gcc
    gcc -E -include "$1" - </dev/null &>/dev/null || skip "needs $1"
}

# compile_declarations COMPILER_OPTION...: declarations.c to declarations.so. Debian keeps some
# headers that suit any ABI in the directory of the native one.
compile_declarations() {
    local header

    for header in curl/curl.h gnu/libc-version.h openssl/ssl.h sqlite3.h zlib.h; do
        need_header "$header"
    done
    gcc "$@" -w -O2 -D_GNU_SOURCE -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -g \
        -fno-eliminate-unused-debug-types -shared -nostdlib -I "$SOURCE/tests/prototypes" \
        -idirafter "/usr/include/$(gcc -print-multiarch)" -o declarations.so declarations.c
}

agrees_with_headers() {
    local abi=$1 functions constants fields
    shift

    "$CHECK" "$abi" >declarations.c
    compile_declarations "$@"
    run -0 "$CHECK" "$abi" declarations.so
    read -r functions _ constants _ fields _ <<<"$output"
    ((functions > 1700 && constants > 2500 && fields > 800))
}

need_python() {
    "$PYTHON" -c "import $1" 2>/dev/null || skip "needs Python's $1"
}

# The log, without what differs from one run to the next.
plain_log() {
    sed -E 's/0x[0-9a-f]{7,}/ADDRESS/g; s/\) +=/) =/; s/^ *([A-Za-z0-9_]+)@[^(]*/\1/' log
}

# Each line of standard input is part of a line of the log.
log_has() {
    local line

    plain_log >plain
    while IFS= read -r line; do
        grep -qF -- "$line" plain || { echo "missing: $line" && return 1; }
    done
}

calls_are_as_expected() {
    TZ=ABC0 trace -o log --plt "$1"
    plain_log | sed -n '/^close_range/,/^llround/p' | diff - "$SOURCE/tests/prototypes/calls.expected"
}

@test "every prototype, constant and struct agrees with the headers" {
    agrees_with_headers "$(uname -m)"
}

@test "and with those of i386" {
    need "$BIN/prototypes/calls32"
    agrees_with_headers i386 -m32
}

@test "that check sees each kind of mistake" {
    "$CHECK" "$(uname -m)" | sed -E \
        -e 's/^__typeof__\(strlen\)/__typeof__(atol)/' \
        -e 's/^__typeof__\(ftell\)/__typeof__(fileno)/' \
        -e 's/^__typeof__\(sin\)/__typeof__(lround)/' \
        -e 's/^__typeof__\(read\)/__typeof__(write)/' \
        -e 's/^__typeof__\(puts\)/__typeof__(printf)/' \
        -e 's/^__typeof__\(free\)/__typeof__(realloc)/' \
        -e 's/^__typeof__\(getpwnam\)/__typeof__(getgrnam)/' \
        -e 's/\(long long\)\(Z_FINISH\)/5/' \
        -e 's/^#if defined RTLD_NOW /#if 0 \&\& defined RTLD_NOW /' >declarations.c
    compile_declarations
    "$CHECK" "$(uname -m)" declarations.so >log || true
    log_has <<'END'
strlen's result: is signed
ftell's result: has 4 bytes, not 8
sin's result: is an integer, not a float
read(buffer): points to const, so it is no output
puts: is variadic
free: has 2 arguments, not 1
free's result: is a pointer, not void
getpwnam's result.pw_uid: is not at offset 16
Z_FINISH: is 0x5 in the headers, not 0x4
RTLD_NOW: is not in the headers
END
}

@test "libc has 900 prototypes or more, and they cover what common programs import" {
    need nm
    "$CHECK" "$(uname -m)" --list >list
    (($(grep -c '^@(libc' list) >= 900))
    for program in bash cp ls sort sed grep; do
        nm -D --undefined-only "$(command -v "$program")" |
            sed -n 's/^ *U \(.*\)@GLIBC.*/\1/p' >imports
        missing=$(cut -d ' ' -f 2 list | grep -cvxFf - imports || true)
        ((missing * 10 < $(wc -l <imports)))
    done
}

@test "structs, lists, buffers and floats are shown" {
    calls_are_as_expected "$BIN/prototypes/calls"
}

@test "and in the same way for a 32-bit program" {
    need "$BIN/prototypes/calls32"
    calls_are_as_expected "$BIN/prototypes/calls32"
}

@test "each of curl's options has its name, and the type that libcurl gives it" {
    need_header curl/curl.h
    gcc -o options "$SOURCE/tests/prototypes/curl_options.c" -lcurl
    trace --json -o log --lib libcurl ./options >expected
    (($(wc -l <expected) > 280))
    jq -c 'select(.name == "curl_easy_setopt") | .args |
        [.option, (.value | if .names == ["0x400"] then 1024 else .data // .[] end)]' log |
        diff - expected
}

@test "curl's transfer is shown" {
    start_nginx
    trace -o log -s 100 --lib libcurl curl --silent --fail --header 'Colour: teal' \
        --write-out '%{http_code}' "http://127.0.0.1:$port/page"
    log_has <<END
curl_easy_setopt(ADDRESS, CURLOPT_URL, "http://127.0.0.1:$port/page") = CURLE_OK
curl_easy_setopt(ADDRESS, CURLOPT_HTTPHEADER, ["Colour: teal"]) = CURLE_OK
curl_easy_setopt(ADDRESS, CURLOPT_FAILONERROR, 1) = CURLE_OK
curl_easy_getinfo(ADDRESS, CURLINFO_RESPONSE_CODE, [200]) = CURLE_OK
END
}

@test "SQLite's statements, values and errors are shown" {
    need_python sqlite3
    run -1 trace -o log --lib libsqlite3 "$PYTHON" -c '
import sqlite3
db = sqlite3.connect("data.db")
db.execute("select ?, ?, ?", (5000000000, 0.5, "a\0b")).fetchall()
db.execute("nonsense")'
    log_has <<'END'
sqlite3_open_v2("data.db", [ADDRESS], SQLITE_OPEN_READWRITE|SQLITE_OPEN_CREATE, NULL) = SQLITE_OK
sqlite3_prepare_v2(ADDRESS, "select ?, ?, ?",
sqlite3_bind_int64(ADDRESS, 1, 5000000000) = SQLITE_OK
sqlite3_bind_double(ADDRESS, 2, 0.5) = SQLITE_OK
sqlite3_bind_text(ADDRESS, 3, "a\0b", 3, SQLITE_TRANSIENT) = SQLITE_OK
sqlite3_step(ADDRESS) = SQLITE_ROW
sqlite3_column_type(ADDRESS, 1) = SQLITE_FLOAT
sqlite3_column_double(ADDRESS, 1) = 0.5
sqlite3_errmsg(ADDRESS) = "near \"nonsense\": syntax error"
END
}

@test "zlib's input and output are shown" {
    need_python gzip
    trace -o log --lib libz "$PYTHON" -c 'import gzip; gzip.decompress(gzip.compress(b"ab" * 10))'
    log_has <<'END'
deflate({next_in="abababababababababab", avail_in=20 => 0, next_out="
avail_in=14 => 8, next_out="abababababababababab", avail_out=
END
    grep -qE '^crc32@libz.so.1\(0, "(ab){10}", 20\) = 0x377c853e$' log
}

@test "a digest's input and result are shown" {
    need_python hmac
    trace -o log --lib libcrypto "$PYTHON" -c 'import hmac; hmac.digest(b"key", b"abc", "sha1")'
    log_has <<'END'
HMAC(ADDRESS, "key", 3, "abc", 3
"\x4f\xd0\xb2\x15\x27\x6e\xf1\x2f\x2b\x3e\x4c\x8e\xca\xc2\x81\x14\x98\xb6\x56\xfc", [20]) = ADDRESS
END
}

@test "--lib libssl shows the plaintext of Python's ssl" {
    need_python ssl
    start_tls_server
    run -0 trace -o log -s 100 --lib libssl "$PYTHON" -c '
import socket, ssl, sys
context = ssl.create_default_context(cafile="cert.pem")
plain = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
with context.wrap_socket(plain, server_hostname="localhost") as tls:
    tls.sendall(b"GET /hello HTTP/1.0\r\n\r\n")
    print(tls.makefile().read())' "$port"

    [[ $output == *"the secret is 42"* ]]
    log_has <<'END'
SSL_CTX_load_verify_locations(ADDRESS, "cert.pem", NULL) = 1
SSL_ctrl(ADDRESS, SSL_CTRL_SET_TLSEXT_HOSTNAME, 0, "localhost") = 1
SSL_write_ex(ADDRESS, "GET /hello HTTP/1.0\r\n\r\n", 23, [23]) = 1
END
    grep -qE 'SSL_read_ex.*"HTTP/1\.0 200 ok.*the secret is 42\\n", [0-9]+, \[[0-9]+\]\) += 1$' log
}

@test "--lib libssl shows the plaintext of a running nginx, and leaves it serving" {
    write_nginx_config
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
        -keyout key.pem -out cert.pem 2>/dev/null
    sed -i "s/:$port;/:$port ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;/" nginx.conf
    request() {
        [[ $(curl --silent --insecure "https://127.0.0.1:$port/page") == "hello from nginx" ]]
    }
    start "${nginx[@]}"
    eventually request
    target=$(pgrep -P "$started")
    kill_afterwards "$target"

    attach -q -s 300 --lib libssl -o log
    traced_request() {
        request && grep -qE 'SSL_read@.*"GET /page HTTP/1\.1\\r\\nHost: ' log &&
            grep -qE 'SSL_write@.*"HTTP/1\.1 200 OK.*hello from nginx\\n"' log
    }
    eventually traced_request
    kill -INT "$tracer"
    finish "$tracer"
    is_untraced "$target"
    request
}

@test "over real programs, each field of a function keeps one JSON type" {
    need_python "sqlite3, ssl"
    trace --json -o log-calls --plt "$BIN/prototypes/calls"
    trace --json -o log-ls --plt ls -l / >/dev/null
    trace --json -o log-bash --plt bash -c 'echo ~root | read -r home; trap "" INT'
    trace --json -o log-curl --lib libcurl curl --silent --write-out '%{json}' "file://$PWD/log-calls" >/dev/null
    trace --json -o log-python --lib libssl --lib libsqlite3 "$PYTHON" -c '
import sqlite3, ssl
sqlite3.connect(":memory:").execute("select 1, 0.5, ?", ("a",)).fetchall()
ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)'

    jq -r 'select(.type == "libcall" and .args) | .name as $name | {args, ret, note} |
        paths(. != null) as $path |
        "\($name).\($path | map(strings // "[]") | join(".")) \(getpath($path) | type)"' log-* |
        sort -u >types
    (($(wc -l <types) > 800))
    [[ -z $(cut -d ' ' -f 1 types | uniq -d | tee /dev/stderr) ]]
}
