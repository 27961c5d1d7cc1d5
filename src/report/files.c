/* --files: what was done to each file. */
#include "event/named_calls.h"
#include "model/paths.h"
#include "report/file_table.h"
#include "report/kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

/* Past the first of these, a new file is counted under its directory; past the second, under "/".
 */
enum { ROOM_FOR_FILES = 8 << 20, ROOM_FOR_DIRECTORIES = 9 << 20 };

enum operation { OPENS = 1, EXECUTES, DELETES, RENAMES, MAPS, LISTS, WORKS_ON_FD };

static const struct named_calls by_path[] = {
    {"open openat openat2 creat", OPENS},
    {"execve execveat", EXECUTES},
    {"unlink unlinkat", DELETES},
    {"rename renameat renameat2", RENAMES},
    {0},
};

static const struct named_calls by_fd[] = {
    {"mmap mmap2", MAPS},
    {"getdents getdents64", LISTS},
    {"close fsync fdatasync sync_file_range ftruncate ftruncate64 fallocate flock", WORKS_ON_FD},
    {0},
};

struct files {
    struct report report;
    struct call_index operations;
    struct dict by_path; /* the rows are in its arena too */
    file_rows rows;
};

static struct file_row *add_row(struct files *files, const char *path, bool is_group)
{
    struct file_row *row = ARENA_NEW(&files->by_path.arena, struct file_row);

    *row = (struct file_row){.path = arena_copy(&files->by_path.arena, path, strlen(path)),
                             .is_group = is_group};
    dict_put(&files->by_path, path, row);
    vector_push(&files->rows, row);
    return row;
}

static struct file_row *find_row(struct files *files, const char *path)
{
    struct file_row *row = dict_get(&files->by_path, path);
    size_t used = files->by_path.arena.used;

    if (row || used < ROOM_FOR_FILES)
        return row ?: add_row(files, path, false);

    auto_free char *group = xasprintf("%.*s/*", (int)(strrchr(path, '/') - path), path);
    const char *key =
        used < ROOM_FOR_DIRECTORIES || dict_get(&files->by_path, group) ? group : "/*";
    return dict_get(&files->by_path, key) ?: add_row(files, key, true);
}

static unsigned uses_of_flags(int flags)
{
    int access = flags & O_ACCMODE;

    if (flags & O_PATH)
        return USE_LOCATE;
    return (access != O_WRONLY ? USE_READ : 0) |
           (access == O_RDONLY ? 0
            : flags & O_APPEND ? USE_APPEND
                               : USE_WRITE) |
           (flags & O_CREAT ? USE_CREATE : 0) | (flags & O_TRUNC ? USE_TRUNCATE : 0);
}

/* NULL for a pipe, a socket and the like. */
static struct file_row *row_of_file(struct files *files, struct open_file *file)
{
    if (!file || file->kind != FILE_NAMED)
        return NULL;

    struct file_row **row = (struct file_row **)&NOTE(&files->report.observer, file);
    if (!*row) {
        *row = find_row(files, file->name);
        (*row)->uses |= uses_of_flags(file->flags) | (file->was_open ? USE_INHERITED : 0);
    }
    return *row;
}

static void charge(struct file_row *row, const struct call *call)
{
    if (!row)
        return;
    row->time += call->ended - call->began;
    if (call->error != 0 && call->error != EAGAIN && call->error != EINTR &&
        !is_restart_error(call->error))
        file_row_add_errors(row, call->error, 1);
}

static void on_transfer(struct files *files, struct model_call *call)
{
    struct file_row *from = row_of_file(files, call->read_from);
    struct file_row *to = row_of_file(files, call->written_to);

    if (from)
        from->bytes_read += call->bytes;
    if (to)
        to->bytes_written += call->bytes;

    /* A copy in the kernel that fails is tried again as a read and a write. */
    if (call->read_from && call->written_to && call->call->error != 0)
        return;
    charge(to ?: from, call->call);
}

static void on_path_call(struct files *files, struct model_call *call, enum operation operation)
{
    static const unsigned uses[] = {
        [OPENS] = 0, [EXECUTES] = USE_EXECUTE, [DELETES] = USE_DELETE, [RENAMES] = USE_RENAME};
    auto_paths struct call_paths paths = call_paths(call);
    bool succeeded = call->call->state == CALL_RETURNED && call->call->error == 0;

    for (size_t i = 0; i < paths.count && (i == 0 || succeeded); i++) {
        auto_free char *path = path_absolute(call->thread, paths.items[i]);
        struct file_row *row = find_row(files, path);
        if (succeeded)
            row->uses |= i == 0 ? uses[operation] : USE_REPLACE;
        if (i == 0)
            charge(row, call->call);
    }
}

static void on_fd_call(struct files *files, struct model_call *call, enum operation operation)
{
    struct open_file *file = call->files[0];

    if (operation == MAPS && (call->call->registers[3] & MAP_ANONYMOUS))
        return;

    /* To close a file that it was handed is not to use it. */
    if (file && !NOTE(&files->report.observer, file) && strcmp(call->call->name, "close") == 0)
        return;

    struct file_row *row = row_of_file(files, file);
    if (row && call->call->error == 0)
        row->uses |= operation == MAPS ? USE_MAP : operation == LISTS ? USE_LIST : 0;
    charge(row, call->call);
}

static void call_ended(struct observer *observer, struct model_call *call)
{
    struct files *files = REPORT_OF(struct files, observer);
    enum operation operation = call_index_get(&files->operations, call->call);
    struct file_row *opened = operation == OPENS ? row_of_file(files, call->opened) : NULL;

    if (opened) {
        opened->opens++;
        charge(opened, call->call);
    } else if (call->read_from || call->written_to) {
        on_transfer(files, call);
    } else if (operation >= MAPS) {
        on_fd_call(files, call, operation);
    } else if (operation != 0 && !call->opened) {
        on_path_call(files, call, operation);
    }
}

static void declare(struct report_needs *needs, const void *settings UNUSED)
{
    needs->model.transfers = true;
    syscall_set_add_listed(&needs->model.decoded, by_path);
    syscall_set_add_listed(&needs->model.calls, by_path);
    syscall_set_add_listed(&needs->model.calls, by_fd);
}

static struct error *start(struct report *report)
{
    struct files *files = REPORT_OF(struct files, report);

    call_index_fill(&files->operations, by_path);
    call_index_fill(&files->operations, by_fd);
    return NULL;
}

static void finish(struct report *report)
{
    struct files *files = REPORT_OF(struct files, report);
    auto_buffer struct buffer out = {0};

    if (report->context->json)
        file_table_add_json(&out, &files->rows);
    else
        file_table_add_text(&out, &files->rows, report->context->verbose);
    report_write(report, &out);
    vector_free(&files->rows);
    dict_free(&files->by_path);
}

const struct report_kind files_report = {
    .size = sizeof(struct files),
    .on.call_ended = call_ended,
    .declare = declare,
    .start = start,
    .finish = finish,
};
