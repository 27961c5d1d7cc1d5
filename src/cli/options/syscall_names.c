#include "cli/options/syscall_names.h"

#include "base/regex.h"
#include "cli/options/words.h"
#include "desc/lookup.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *name; /* after its % */
    enum call_class class;
    bool percent_optional;
} classes[] = {
    {"file", CLASS_FILE, true},        {"desc", CLASS_DESC, true},
    {"network", CLASS_NETWORK, true},  {"net", CLASS_NETWORK, false},
    {"process", CLASS_PROCESS, true},  {"signal", CLASS_SIGNAL, true},
    {"ipc", CLASS_IPC, true},          {"memory", CLASS_MEMORY, true},
    {"creds", CLASS_CREDS, false},     {"clock", CLASS_CLOCK, false},
    {"pure", CLASS_PURE, false},       {"stat", CLASS_STAT, false},
    {"lstat", CLASS_LSTAT, false},     {"fstat", CLASS_FSTAT, false},
    {"%stat", CLASS_ANY_STAT, false},  {"statfs", CLASS_STATFS, false},
    {"fstatfs", CLASS_FSTATFS, false}, {"%statfs", CLASS_ANY_STATFS, false},
};

/* The first name stands for them all. The man page lists these too. */
static const char *const families[][12] = {
    {"open", "openat", "openat2", "creat"},
    {"stat", "stat64", "lstat", "lstat64", "fstat", "fstat64", "newfstatat", "fstatat64", "statx"},
    {"lstat", "lstat64", "newfstatat", "fstatat64", "statx"},
    {"fstat", "fstat64", "newfstatat", "fstatat64", "statx"},
    {"access", "faccessat", "faccessat2"},
    {"rename", "renameat", "renameat2"},
    {"unlink", "unlinkat"},
    {"rmdir", "unlinkat"},
    {"mkdir", "mkdirat"},
    {"mknod", "mknodat"},
    {"link", "linkat"},
    {"symlink", "symlinkat"},
    {"readlink", "readlinkat"},
    {"chmod", "fchmodat", "fchmodat2"},
    {"chown", "chown32", "lchown", "lchown32", "fchownat"},
    {"utime", "utimes", "futimesat", "utimensat", "utimensat_time64"},
    {"getdents", "getdents64"},
    {"pread", "pread64"},
    {"pwrite", "pwrite64"},
    {"lseek", "_llseek"},
    {"fcntl", "fcntl64"},
    {"dup", "dup2", "dup3"},
    {"dup2", "dup3"},
    {"pipe", "pipe2"},
    {"mmap", "mmap2"},
    {"accept", "accept4"},
    {"send", "sendto", "sendmsg", "sendmmsg"},
    {"recv", "recvfrom", "recvmsg", "recvmmsg", "recvmmsg_time64"},
    {"fork", "vfork", "clone", "clone3"},
    {"clone", "clone3"},
    {"exec", "execve", "execveat"},
    {"exit", "exit_group"},
    {"wait", "waitpid", "wait4", "waitid"},
    {"waitpid", "wait4", "waitid"},
    {"poll", "ppoll", "ppoll_time64"},
    {"select", "_newselect", "pselect6", "pselect6_time64"},
    {"epoll_create", "epoll_create1"},
    {"epoll_wait", "epoll_pwait", "epoll_pwait2"},
    {"eventfd", "eventfd2"},
    {"signalfd", "signalfd4"},
    {"inotify_init", "inotify_init1"},
    {"nanosleep", "clock_nanosleep", "clock_nanosleep_time64"},
    {"getrlimit", "ugetrlimit", "prlimit64"},
    {"setrlimit", "prlimit64"},
    {"sigaction", "rt_sigaction"},
    {"sigprocmask", "rt_sigprocmask"},
    {"sigpending", "rt_sigpending"},
    {"sigsuspend", "rt_sigsuspend"},
    {"sigreturn", "rt_sigreturn"},
};

/* What one item of a list selects. */
struct item {
    bool all;
    uint32_t classes;
    const regex_t *regex;
    const char *name;
    const char *const *family;
    long number;        /* negative if none */
    unsigned word_size; /* of the ABIs that it applies to, or 0 for all */
    bool only_checked;
};

static bool item_matches(const struct item *item, const struct abi *abi,
                         const struct call_desc *desc)
{
    for (const char *const *name = item->family; name && *name; name++)
        if (strcmp(*name, desc->name) == 0)
            return true;
    return item->all || (desc->classes & item->classes) ||
           (item->name && strcmp(item->name, desc->name) == 0) ||
           (item->regex && regexec(item->regex, desc->name, 0, NULL, 0) == 0) ||
           (item->number >= 0 && abi_syscall_by_number(abi, (uint64_t)item->number) == desc);
}

/* Returns whether it matched anything. */
static bool add_item(struct syscall_set *set, const struct item *item)
{
    bool matched = false;

    for (const struct abi *abi = abis; abi < abis + abi_count; abi++) {
        if (item->word_size && item->word_size != abi->word_size)
            continue;
        for (size_t i = 0; i < abi->syscall_count; i++) {
            bool matches = item_matches(item, abi, abi->syscalls[i]);
            set->described[abi->index][i] |= matches && !item->only_checked;
            matched |= matches;
        }
    }
    return matched;
}

static uint32_t find_class(const char *text)
{
    bool percent = text[0] == '%';

    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if ((percent || classes[i].percent_optional) &&
            strcmp(text + percent, classes[i].name) == 0)
            return classes[i].class;
    return 0;
}

static const char *const *find_family(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strcmp(families[i][0], name) == 0)
            return families[i];
    return NULL;
}

static struct error *unknown_item(const struct set_reader *reader, const char *text)
{
    bool is_class = text[0] == '%';
    struct spelling spelling = {.typed = text + is_class};

    for (size_t i = 0; is_class && i < COUNT_OF(classes); i++)
        spelling_consider(&spelling, classes[i].name);
    for (const struct abi *abi = abis; isalpha((unsigned char)text[0]) && abi < abis + abi_count;
         abi++)
        for (size_t i = 0; i < abi->syscall_count; i++)
            spelling_consider(&spelling, abi->syscalls[i]->name);
    if (strchr(text, '@') || strcmp(text, "none") == 0)
        spelling.nearest = NULL;
    return spelling_suggest(&spelling, invalid_item(reader, text), is_class ? "%" : "");
}

/* Cuts off "@64" or the like. x32's calls have no descriptions, so they are always selected. */
static struct error *parse_abi_suffix(char *text, struct item *item)
{
    char *suffix = strrchr(text, '@');

    if (!suffix)
        return NULL;
    if (!is_among(suffix + 1, strlen(suffix + 1), "64 32 x32"))
        return misuse(error_new("incorrect personality designator '%s' in qualification '%s'",
                                suffix + 1, text));
    item->word_size = suffix[1] == '3' ? 4 : 8;
    item->only_checked = suffix[1] == 'x';
    *suffix = '\0';
    return NULL;
}

static struct error *parse_item(const struct set_reader *reader, const char *word, void *set)
{
    bool optional = word[0] == '?', with_families = *(const bool *)reader->context;
    auto_free char *text = xstrdup(word + strspn(word, "?"));
    struct item item = {.number = -1};
    uint64_t number;
    regex_t regex;

    struct error *error = parse_abi_suffix(text, &item);
    if (error)
        return error;
    if (text[0] == '/') {
        if ((error = regex_compile(&regex, text + 1)))
            return error_prefix(error, "regcomp: %s", text + 1);
        item.regex = &regex;
    } else if (parse_number(text, 0, INT32_MAX, &number)) {
        item.number = (long)number;
    } else if (!(item.classes = find_class(text))) {
        item.all = strcmp(text, "all") == 0;
        item.name = text;
        item.family = with_families ? find_family(text) : NULL;
    }
    bool matched = add_item(set, &item);
    if (item.regex)
        regfree(&regex);
    return matched || optional ? NULL : unknown_item(reader, word);
}

static void invert(struct syscall_set *set)
{
    for (size_t abi = 0; abi < abi_count; abi++)
        for (size_t i = 0; i < abis[abi].syscall_count; i++)
            set->described[abi][i] = !set->described[abi][i];
}

struct error *syscall_set_parse(struct syscall_set *set, const char *list, bool with_families)
{
    bool inverted;

    /* A number that we cannot name might be one of those asked for. */
    *set = (struct syscall_set){.unknown = true};

    struct error *error = parse_set(&(struct set_reader){"system call", parse_item, &with_families},
                                    list, set, &inverted);
    if (inverted)
        invert(set);
    return error;
}

static bool is_in_abi_before(const struct abi *end, const char *name)
{
    for (const struct abi *abi = abis; abi < end; abi++)
        if (abi_syscall_by_name(abi, name))
            return true;
    return false;
}

void syscall_names_visit(bool with_families, void (*visit)(void *context, const char *name),
                         void *context)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        auto_free char *name = xasprintf("%%%s", classes[i].name);
        visit(context, name);
    }
    for (size_t i = 0; with_families && i < COUNT_OF(families); i++)
        if (!is_in_abi_before(abis + abi_count, families[i][0]))
            visit(context, families[i][0]);
    for (const struct abi *abi = abis; abi < abis + abi_count; abi++)
        for (size_t i = 0; i < abi->syscall_count; i++)
            if (!is_in_abi_before(abi, abi->syscalls[i]->name))
                visit(context, abi->syscalls[i]->name);
}
