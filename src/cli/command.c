#include "cli/command.h"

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
    return strncmp(head, "#!", 2) == 0 ? check_interpreter(program->path, head + 2) : NULL;
}

struct error *command_find(char **argv, struct program *program)
{
    const char *name = argv[0];

    *program = (struct program){.argv = argv};
    program->path = strchr(name, '/') ? xstrdup(name) : search_path(name);
    if (!program->path && check_executable(name) == 0)
        return error_new("cannot run %s: not found in PATH; did you mean ./%s?", name, name);
    if (!program->path)
        return error_new("cannot run %s: not found in PATH", name);

    int error = check_executable(program->path);
    return error ? error_new("cannot run %s: %s", name, strerror(error)) : inspect(program);
}
