/* The functions that no header of glibc 2.36 declares under their own names. */
#include "check.h"

static const struct {
    const char *name, *stand_in;
} stand_ins[] = {
    /* Other names of one function, or of a variant that reads its input by other rules. */
    {"_IO_getc", "getc"},
    {"_IO_putc", "putc"},
    {"__duplocale", "duplocale"},
    {"__freelocale", "freelocale"},
    {"__newlocale", "newlocale"},
    {"__nl_langinfo_l", "nl_langinfo_l"},
    {"__open", "open"},
    {"__open64", "open64"},
    {"__pthread_key_create", "pthread_key_create"},
    {"__strcoll_l", "strcoll_l"},
    {"__strdup", "strdup"},
    {"__strftime_l", "strftime_l"},
    {"__strndup", "strndup"},
    {"__strtod_l", "strtod_l"},
    {"__strtof_l", "strtof_l"},
    {"__uselocale", "uselocale"},
    {"__wctype_l", "wctype_l"},

    /* The compiler declares these itself. */
    {"__memcpy_chk", "__builtin___memcpy_chk"},
    {"__memmove_chk", "__builtin___memmove_chk"},
    {"__mempcpy_chk", "__builtin___mempcpy_chk"},
    {"__memset_chk", "__builtin___memset_chk"},
    {"__stpcpy_chk", "__builtin___stpcpy_chk"},
    {"__stpncpy_chk", "__builtin___stpncpy_chk"},
    {"__strcat_chk", "__builtin___strcat_chk"},
    {"__strcpy_chk", "__builtin___strcpy_chk"},
    {"__strncat_chk", "__builtin___strncat_chk"},
    {"__strncpy_chk", "__builtin___strncpy_chk"},

    /* Only start-up code and the compiler's own code call these. */
    {"__cxa_atexit", NULL},
    {"__cxa_finalize", NULL},
    {"__cxa_thread_atexit_impl", NULL},
    {"__libc_start_main", NULL},
    {"__register_atfork", NULL},
    {"__stack_chk_fail", NULL},

    /* The headers stopped declaring these in 2.33. */
    {"__fxstat", NULL},
    {"__fxstat64", NULL},
    {"__fxstatat", NULL},
    {"__fxstatat64", NULL},
    {"__lxstat", NULL},
    {"__lxstat64", NULL},
    {"__xstat", NULL},
    {"__xstat64", NULL},

    /* The headers give these another name. */
    {"__longjmp_chk", "longjmp"},
    {"__xpg_strerror_r", NULL},
    {"basename", "__xpg_basename"},
    {"res_init", "__res_init"},

    /* New in 2.38, with the signature of an older function. */
    {"strlcat", "strxfrm"},
    {"strlcpy", "strxfrm"},
};

const char *stand_in_for(const char *name)
{
    static const char *const editions[] = {"__isoc99_", "__isoc23_"};

    for (size_t i = 0; i < COUNT_OF(editions); i++)
        if (strncmp(name, editions[i], strlen(editions[i])) == 0)
            return name + strlen(editions[i]);
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (strcmp(stand_ins[i].name, name) == 0)
            return stand_ins[i].stand_in;
    return name;
}
