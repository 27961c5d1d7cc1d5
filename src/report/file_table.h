/* The table of --files. */
#ifndef REPORT_FILE_TABLE_H
#define REPORT_FILE_TABLE_H

#include "base/dict.h"
#include "report/wording.h"

/* In the order shown. */
enum file_use {
    USE_INHERITED = 1 << 0,
    USE_READ = 1 << 1,
    USE_WRITE = 1 << 2,
    USE_APPEND = 1 << 3,
    USE_CREATE = 1 << 4,
    USE_TRUNCATE = 1 << 5,
    USE_LOCATE = 1 << 6, /* O_PATH */
    USE_MAP = 1 << 7,
    USE_LIST = 1 << 8,
    USE_EXECUTE = 1 << 9,
    USE_RENAME = 1 << 10,
    USE_REPLACE = 1 << 11, /* another was renamed to it */
    USE_DELETE = 1 << 12,
};

enum { MAX_FILE_ERRORS = 4 };

struct file_row {
    const char *path;
    bool is_group; /* so the path ends in a star */
    unsigned uses;
    uint64_t opens, bytes_read, bytes_written;
    nanoseconds time;

    /* The last has error 0, and counts those that found no room. */
    struct error_count {
        int error;
        uint64_t count;
    } errors[MAX_FILE_ERRORS + 1];
};

typedef VECTOR(struct file_row *) file_rows;

void file_row_add_errors(struct file_row *row, int error, uint64_t count);

/* These sort the rows. Unless it is to be whole, text folds directories to fit a screen. */
void file_table_add_text(struct buffer *out, file_rows *rows, bool whole);
void file_table_add_json(struct buffer *out, file_rows *rows);

#endif
