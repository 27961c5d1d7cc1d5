/* Sets every option that libcurl says it has, with a value of the type that it says, and prints
 * the name and the value that a trace should give, in JSON. */
#define CURL_DISABLE_DEPRECATION
#define CURL_DISABLE_TYPECHECK

#include <curl/curl.h>
#include <stdio.h>

/* With no handle, the library looks at no value. */
static const char *set(const struct curl_easyoption *option)
{
    struct curl_slist last = {"b", NULL}, first = {"a", &last};
    struct curl_blob blob = {"blob", 2, 0};

    switch (option->type) {
    case CURLOT_LONG:
    case CURLOT_VALUES:
        curl_easy_setopt(NULL, option->id, 1024L);
        return "1024";
    case CURLOT_OFF_T:
        curl_easy_setopt(NULL, option->id, (curl_off_t)5000000000);
        return "5000000000";
    case CURLOT_STRING:
        curl_easy_setopt(NULL, option->id, "text");
        return "\"text\"";
    case CURLOT_SLIST:
        curl_easy_setopt(NULL, option->id, &first);
        return "[\"a\",\"b\"]";
    case CURLOT_BLOB:
        curl_easy_setopt(NULL, option->id, &blob);
        return "\"bl\"";
    default:
        curl_easy_setopt(NULL, option->id, (void *)0x1000);
        return "\"0x1000\"";
    }
}

int main(void)
{
    for (const struct curl_easyoption *option = NULL; (option = curl_easy_option_next(option));)
        if (!(option->flags & CURLOT_FLAG_ALIAS))
            printf("[\"CURLOPT_%s\",%s]\n", option->name, set(option));
}
