#include "output/otlp/collector.h"

#include "output/gzip.h"

#include <curl/curl.h>
#include <dlfcn.h>

enum { MAX_RESPONSE = 4096 };

/* clang-format off */
#define FUNCTIONS(F) \
    F(global_init) F(global_cleanup) F(free) \
    F(easy_init) F(easy_setopt) F(easy_perform) F(easy_getinfo) F(easy_strerror) F(easy_cleanup) \
    F(slist_append) F(slist_free_all) F(url) F(url_get) F(url_set) F(url_cleanup)
/* clang-format on */

struct libcurl {
#define DECLARE(name) typeof(curl_##name) *(name);
    FUNCTIONS(DECLARE)
};

struct collector {
    struct libcurl curl;
    const struct otlp_settings *settings;
    char *url, *name;
    CURL *handle;
    struct curl_slist *headers;
    struct buffer compressed, response;
    char failure[CURL_ERROR_SIZE];
};

static bool load(struct libcurl *curl)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY) ?: dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
    bool is_complete = library != NULL;

#define FIND(name) is_complete = is_complete && (curl->name = dlsym(library, "curl_" #name));
    FUNCTIONS(FIND)
    return is_complete && curl->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

/* NULL if the URL has no such part. */
static char *url_part(const struct libcurl *curl, CURLU *url, CURLUPart which)
{
    char *part = NULL;
    char *copy = curl->url_get(url, which, &part, 0) == CURLUE_OK ? xstrdup(part) : NULL;

    curl->free(part);
    return copy;
}

static bool read_url(struct collector *collector, CURLU *url, const char *text)
{
    const struct libcurl *curl = &collector->curl;

    if ((strncasecmp(text, "http://", strlen("http://")) != 0 &&
         strncasecmp(text, "https://", strlen("https://")) != 0) ||
        curl->url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK)
        return false;

    auto_free char *path = url_part(curl, url, CURLUPART_PATH);
    if (!path || strcmp(path, "/") == 0)
        curl->url_set(url, CURLUPART_PATH, "/v1/traces", 0);
    collector->url = url_part(curl, url, CURLUPART_URL);
    curl->url_set(url, CURLUPART_USER, NULL, 0);
    curl->url_set(url, CURLUPART_PASSWORD, NULL, 0);
    curl->url_set(url, CURLUPART_QUERY, NULL, 0);
    collector->name = url_part(curl, url, CURLUPART_URL);
    return collector->url && collector->name;
}

static void add_header(struct collector *collector, const char *line)
{
    collector->headers = collector->curl.slist_append(collector->headers, line);
}

static void make_headers(struct collector *collector)
{
    add_header(collector, "Content-Type: application/json");
    add_header(collector, "Expect:"); /* or a large request waits for leave to go on */
    if (collector->settings->compresses)
        add_header(collector, "Content-Encoding: gzip");
    vector_each(header, &collector->settings->headers) {
        auto_free char *line = *header->value ? xasprintf("%s: %s", header->key, header->value)
                                              : xasprintf("%s;", header->key);
        add_header(collector, line);
    }
}

static size_t on_response(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *response = context;

    buffer_add_bytes(response, bytes, MIN(size * count, MAX_RESPONSE - response->length));
    return size * count;
}

/* libcurl calls this at least once a second, and gives up if it returns true. */
static int is_overdue(void *deadline, curl_off_t to_get UNUSED, curl_off_t got UNUSED,
                      curl_off_t to_send UNUSED, curl_off_t sent UNUSED)
{
    return clock_now() >= *(const _Atomic nanoseconds *)deadline;
}

#define SET(option, value) collector->curl.easy_setopt(collector->handle, CURLOPT_##option, value)

static void configure(struct collector *collector)
{
    const struct otlp_settings *settings = collector->settings;

    make_headers(collector);
    SET(URL, collector->url);
    SET(HTTPHEADER, collector->headers);
    SET(USERAGENT, "trace/" PACKAGE_VERSION);
    SET(NOSIGNAL, 1L);
    SET(ERRORBUFFER, collector->failure);
    SET(WRITEFUNCTION, on_response);
    SET(WRITEDATA, &collector->response);
    SET(XFERINFOFUNCTION, is_overdue);
    SET(NOPROGRESS, 0L);
    if (settings->authority_file)
        SET(CAINFO, settings->authority_file);
    SET(SSLCERT, settings->certificate_file);
    SET(SSLKEY, settings->key_file);
}

struct error *collector_open(struct collector **opened, const char *url,
                             const struct otlp_settings *settings)
{
    struct libcurl curl;

    if (!load(&curl))
        return error_suggest(
            error_new("--otlp needs libcurl 7.66 or later, which cannot be loaded"),
            "install it, or write a file with --format=otlp");

    struct collector *collector = NEW(struct collector);
    CURLU *parts = curl.url();
    *collector = (struct collector){.curl = curl, .settings = settings, .handle = curl.easy_init()};
    bool is_valid = read_url(collector, parts, url);
    curl.url_cleanup(parts);
    if (!is_valid) {
        collector_close(collector);
        return error_suggest(error_new("invalid --otlp argument: '%s'", url),
                             "give a collector's URL, as in http://localhost:4318");
    }
    configure(collector);
    *opened = collector;
    return NULL;
}

void collector_close(struct collector *collector)
{
    collector->curl.easy_cleanup(collector->handle);
    collector->curl.slist_free_all(collector->headers);
    collector->curl.global_cleanup();
    buffer_free(&collector->compressed);
    buffer_free(&collector->response);
    free(collector->url);
    free(collector->name);
    free(collector);
}

const char *collector_name(const struct collector *collector)
{
    return collector->name;
}

/* Where the value of a member begins, after any quote; "" if there is none. The two kinds of
 * response have a few members, all with different names, so this needs no parser. */
static const char *find_member(const char *json, const char *quoted_key)
{
    const char *at = strstr(json, quoted_key);

    if (!at)
        return "";
    at += strlen(quoted_key);
    at += strspn(at, ": \t\r\n");
    return at + (*at == '"');
}

static int string_length(const char *text)
{
    int length = 0;

    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length;
}

static struct delivery judge_response(struct collector *collector)
{
    const char *response = buffer_text(&collector->response);
    struct delivery delivery = {DELIVERY_REFUSED};
    curl_off_t seconds = 0;
    long status = 0;

    collector->curl.easy_getinfo(collector->handle, CURLINFO_RESPONSE_CODE, &status);
    collector->curl.easy_getinfo(collector->handle, CURLINFO_RETRY_AFTER, &seconds);
    if (status / 100 == 2) {
        delivery.outcome = DELIVERY_ACCEPTED;
        delivery.rejected_spans = strtoull(find_member(response, "\"rejectedSpans\""), NULL, 10);
    } else if (status == 429 || status == 502 || status == 503 || status == 504) {
        delivery.outcome = DELIVERY_POSTPONED;
        delivery.retry_after = MIN(MAX(seconds, 0), INT32_MAX) * SECOND;
    }

    const char *words =
        find_member(response, status / 100 == 2 ? "\"errorMessage\"" : "\"message\"");
    int length = string_length(words);
    snprintf(delivery.cause, sizeof delivery.cause, "%sHTTP status %ld%s%.*s",
             delivery.rejected_spans ? "rejected with " : "", status, length ? ": " : "", length,
             words);
    return delivery;
}

static bool is_permanent(CURLcode code)
{
    return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CERTPROBLEM ||
           code == CURLE_SSL_CACERT_BADFILE || code == CURLE_UNSUPPORTED_PROTOCOL;
}

struct delivery collector_post(struct collector *collector, const struct buffer *request,
                               const _Atomic nanoseconds *deadline)
{
    nanoseconds timeout = MIN(collector->settings->timeout, *deadline - clock_now());

    if (collector->settings->compresses) {
        collector->compressed.length = 0;
        gzip_add(&collector->compressed, request);
        request = &collector->compressed;
    }
    collector->response.length = 0;
    SET(POSTFIELDS, request->bytes);
    SET(POSTFIELDSIZE, (long)request->length);
    SET(TIMEOUT_MS, (long)MAX(timeout / MILLISECOND, 1));
    SET(XFERINFODATA, deadline);

    CURLcode code = collector->curl.easy_perform(collector->handle);
    if (code == CURLE_OK)
        return judge_response(collector);

    struct delivery delivery = {is_permanent(code) ? DELIVERY_REFUSED : DELIVERY_UNREACHABLE};
    bool is_late = code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_OPERATION_TIMEDOUT;
    snprintf(delivery.cause, sizeof delivery.cause, "%s",
             is_late               ? "no answer in time"
             : *collector->failure ? collector->failure
                                   : collector->curl.easy_strerror(code));
    return delivery;
}
