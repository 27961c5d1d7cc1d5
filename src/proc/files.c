#include "proc/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>

bool file_read(const char *path, struct buffer *out)
{
    auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = -1;

    while (fd >= 0 &&
           (count = TEMP_FAILURE_RETRY(read(fd, buffer_reserve(out, BUFSIZ), BUFSIZ))) > 0)
        out->length += (size_t)count;
    return count == 0;
}

bool file_read_link(const char *path, struct buffer *out)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);

    if (length >= 0)
        buffer_add_bytes(out, target, (size_t)length);
    return length >= 0;
}

pid_list file_numbered_entries(const char *directory)
{
    pid_list numbers = {0};
    DIR *entries = opendir(directory);

    if (!entries)
        return numbers;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (isdigit((unsigned char)entry->d_name[0]))
            vector_push(&numbers, (pid_t)strtol(entry->d_name, NULL, 10));
    closedir(entries);
    return numbers;
}

const char *file_field(const char *text, const char *key)
{
    auto_free char *label = xasprintf("\n%s:", key);
    const char *found = strstr(text, label);

    if (!found)
        return "";
    found += strlen(label);
    return found + strspn(found, " \t");
}

uint64_t file_last_number(const char *text, const char *key)
{
    char *next = (char *)file_field(text, key);
    uint64_t number = strtoull(next, &next, 10);

    while (*next == '\t')
        number = strtoull(next, &next, 10);
    return number;
}
