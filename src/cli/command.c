#include "cli/command.h"

#include "base/text.h"
#include "cli/user.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <sys/stat.h>

enum { HEAD_SIZE = 256 }; /* as much as the kernel reads of a #! line */

/* Returns 0 or an errno. */
static int check_executable(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return S_ISREG(status.st_mode) && eaccess(path, X_OK) == 0 ? 0 : EACCES;
}

static char *search_path(const char *name)
{
    auto_free char *directories = xstrdup(getenv("PATH") ?: _PATH_DEFPATH);

    for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));) {
        size_t length = strlen(directory);
        char *path = xasprintf("%s%s%s", length > 0 ? directory : ".",
                               length > 0 && directory[length - 1] == '/' ? "" : "/", name);
        if (check_executable(path) == 0)
            return path;
        free(path);
    }
    return NULL;
}

static struct error *check_interpreter(const char *path, char *line)
{
    char *interpreter = line + strspn(line, " \t");
    size_t length = strcspn(interpreter, " \t\n");

    interpreter[length] = '\0';
    int error = length > 0 ? check_executable(interpreter) : 0;
    if (error == ENOENT && interpreter[length - 1] == '\r')
        return error_new("cannot run %s: its #! line has a Windows line ending", path);
    if (error != 0)
        return error_new("cannot run %s: its interpreter %s: %s", path, interpreter,
                         strerror(error));
    return NULL;
}

static struct error *inspect(struct program *program)
{
    auto_close int fd = open(program->path, O_RDONLY | O_CLOEXEC);
    char head[HEAD_SIZE + 1] = "";
    ssize_t length = read(fd, head, HEAD_SIZE);

    program->is_text = length >= 0 && !memchr(head, '\0', (size_t)length);
    return starts_with(head, "#!") ? check_interpreter(program->path, head + 2) : NULL;
}

static struct error *find(const char *name, struct program *program)
{
    program->path = strchr(name, '/') ? xstrdup(name) : search_path(name);
    if (!program->path) {
        struct error *error = error_new("Cannot find executable '%s'", name);
        return check_executable(name) == 0 ? error_suggest(error, "did you mean ./%s?", name)
                                           : error;
    }

    int error = check_executable(program->path);
    if (error == EISDIR || error == EACCES)
        return error_suggest(error_new("exec: %s", strerror(EACCES)), "%s is %s", name,
                             error == EISDIR ? "a directory" : "not executable");
    return error ? error_new("Cannot stat '%s': %s", name, strerror(error)) : inspect(program);
}

typedef VECTOR(char *) word_list;

/* A variable that is set again keeps its place. */
static void change_variable(word_list *variables, const char *change)
{
    size_t length = strcspn(change, "=");
    bool to_set = change[length] == '=';

    for (size_t i = 0; i < variables->count;) {
        if (strncmp(variables->items[i], change, length) != 0 ||
            variables->items[i][length] != '=') {
            i++;
        } else if (to_set) {
            variables->items[i++] = (char *)change;
            to_set = false;
        } else {
            vector_remove(variables, i);
        }
    }
    if (to_set)
        vector_push(variables, (char *)change);
}

static char **changed_environment(const struct options *options)
{
    word_list variables = {0};

    for (char **variable = environ; variable && *variable; variable++)
        vector_push(&variables, *variable);
    vector_each(change, &options->environment)
        change_variable(&variables, *change);
    vector_push(&variables, NULL);
    return variables.items;
}

struct error *command_prepare(const struct options *options, struct program *program)
{
    const char *name = options->command[0];

    *program = (struct program){
        .argv = options->command,
        .environment = options->environment.count > 0 ? changed_environment(options) : environ,
        .user = options->user ? NEW(struct credentials) : NULL,
    };
    if (options->argv0)
        program->argv[0] = (char *)options->argv0;
    return (options->user ? user_find(options->user, program->user) : NULL) ?: find(name, program);
}

void command_free(struct program *program)
{
    if (program->user)
        free(program->user->groups);
    free(program->user);
    free(program->path);
    if (program->environment != environ)
        free(program->environment);
}
