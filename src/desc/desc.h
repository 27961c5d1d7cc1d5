/* Descriptions of calls and their types, with every layout and constant resolved for one ABI.
 * docs/descriptions.md explains the language that they are written in. */
#ifndef DESC_DESC_H
#define DESC_DESC_H

#include "base/base.h"

enum { MAX_PARAMETERS = 6, MAX_ARGUMENT_WORDS = 16, MAX_FLOAT_ARGUMENTS = 8, MAX_ABIS = 2 };

enum expr_op {
    EXPR_NUMBER,
    EXPR_FIELD,     /* the integer at offset `number` of the enclosing struct or argument list */
    EXPR_LOAD,      /* the integer at address a + `number` */
    EXPR_CAST,      /* a, cut to size */
    EXPR_PARAMETER, /* of the enclosing named type, by index */
    EXPR_SELF,      /* the integer that a parts or notation type takes apart */
    EXPR_RESULT,
    EXPR_FAILED,
    EXPR_ERRNO,
    EXPR_STACK_POINTER,
    EXPR_VERBOSE,
    EXPR_RAW,
    EXPR_AT_ENTRY, /* a, with memory as it was when the call began */
    EXPR_READABLE, /* whether b bytes can be read at address a */
    EXPR_NETLINK,  /* whether descriptor a is a netlink socket */
    EXPR_NOT,
    EXPR_COMPLEMENT,
    EXPR_NEGATE,
    EXPR_CHOOSE, /* a ? b : c */
    EXPR_LOGICAL_AND,
    EXPR_LOGICAL_OR,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_REMAINDER,
    EXPR_SHIFT_LEFT,
    EXPR_SHIFT_RIGHT,
    EXPR_AND,
    EXPR_OR,
    EXPR_XOR,
    EXPR_EQUAL,
    EXPR_UNEQUAL,
    EXPR_LESS,
    EXPR_LESS_OR_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_OR_EQUAL,
    EXPR_MIN,
    EXPR_MAX,
};

/* Wide enough to hold both signed and unsigned 64-bit operands exactly. */
typedef __int128 exact_int;

struct expr {
    enum expr_op op;
    uint16_t size;   /* of the integer that is read or cast to */
    uint32_t traits; /* TYPE_SIGNED and TYPE_BIG_ENDIAN */
    uint64_t number;
    const struct expr *a, *b, *c;
};

enum type_kind {
    TYPE_NONE, /* nothing to show */
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_ADDRESS,
    TYPE_ENUM,
    TYPE_FLAGS,
    TYPE_BYTES,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_PARTS,    /* an integer shown as a|b|c */
    TYPE_NOTATION, /* an integer or struct shown through a template */
    TYPE_SWITCH,
    TYPE_APPLY,  /* a named type with its parameters */
    TYPE_EXTERN, /* written in C */
};

enum type_trait {
    TYPE_SIGNED = 1 << 0,
    TYPE_BIG_ENDIAN = 1 << 1,
    TYPE_HEX = 1 << 2,
    TYPE_OCTAL = 1 << 3,
    TYPE_MINUS_ONE = 1 << 4,    /* unsigned, but all ones shows as -1 */
    TYPE_NUMERIC = 1 << 5,      /* an enum that is mostly a number */
    TYPE_ALTERNATIVES = 1 << 6, /* an enum that shows every name of a value */
    TYPE_TOGETHER = 1 << 7,     /* parts whose raw form is one number */
    TYPE_TERMINATED = 1 << 8,   /* bytes that end at a NUL */
    TYPE_WHOLE = 1 << 9,        /* not cut by the string limit */
    TYPE_IN = 1 << 10,
    TYPE_OUT = 1 << 11,
    TYPE_IF_CHANGED = 1 << 12,
    TYPE_LENGTH = 1 << 13, /* [before => after] */
    TYPE_BARE = 1 << 14,   /* no brackets around a scalar that is pointed to */
    TYPE_EXCESS = 1 << 15, /* a sized struct that shows unknown bytes after its end */
    TYPE_PACKED = 1 << 16,
    TYPE_VARIABLE = 1 << 17,      /* its size is known only when it is decoded */
    TYPE_COMMENTED = 1 << 18,     /* shown as its number, with the names in a comment */
    TYPE_OPTIONAL_NUL = 1 << 19,  /* bytes that may or may not be a C string */
    TYPE_EXPECTED_NUL = 1 << 20,  /* a string that counts as cut short if it fills its room */
    TYPE_ZERO_EXTENDED = 1 << 21, /* a sized struct that shows its missing fields as zero */
    TYPE_CHARACTER = 1 << 24,     /* an integer that is shown as 'c' */
    TYPE_FORMAT = 1 << 25,        /* a pointer to printf's format for the variadic arguments */
};

/* What a value means to the kernel, whatever its form. */
enum role { ROLE_NONE, ROLE_FD, ROLE_DIRFD, ROLE_PATH, ROLE_PID, ROLE_TID, ROLE_PGID, ROLE_SID };

struct constant {
    const char *name;
    uint64_t value;
    uint64_t field; /* in flags: the mask of the field that this is a value of, or 0 for a flag */
};

enum member_trait {
    MEMBER_HIDDEN = 1 << 0,
    MEMBER_VERBOSE = 1 << 1,
    MEMBER_NONZERO = 1 << 2,
    MEMBER_EXIT = 1 << 3, /* a field that the call fills in */
    MEMBER_LATE = 1 << 4, /* shown only once the call has returned */
    MEMBER_NAMED = 1 << 5,
    MEMBER_NAMELESS = 1 << 6,
    MEMBER_INLINE = 1 << 7,          /* a struct whose fields join its parent's */
    MEMBER_VARIES = 1 << 8,          /* its shape differs from one call to the next */
    MEMBER_UPDATED = 1 << 9,         /* a field that the call reads, and may overwrite */
    MEMBER_FLOAT_REGISTER = 1 << 12, /* an argument whose offset is among those registers */
};

/* A field of a struct, or an argument. Arguments are laid out as a struct of words. */
struct member {
    const char *name;
    const struct type *type;
    uint32_t offset;
    uint32_t traits;
    const struct expr *value; /* when it is computed, and has no storage */
    const struct expr *condition;
    const struct type *comment;
    const char *label; /* what text shows in place of its name, or NULL */
};

struct branch {
    uint64_t value;
    const struct type *type;
    const struct signature *signature;
};

struct extern_type;

struct type {
    enum type_kind kind;
    enum role role;
    uint32_t traits;
    uint32_t size, alignment;
    uint32_t count;           /* of constants, members, branches or arguments */
    const char *label;        /* of an unknown constant; a notation's template; an extern's name */
    const struct type *inner; /* pointee, element, applied type, default, or an extern's `like` */
    const struct expr *expr;  /* length, selector, sized struct's size, or when to dereference */
    union {
        const struct constant *constants; /* sorted by value in an enum */
        const struct member *members;     /* in the order shown */
        const struct branch *branches;    /* sorted by value */
        const struct expr *const *arguments;
        const struct extern_type *code;
        const struct type *reply; /* of an inout pointer whose pointee is another type at exit */
    };
    const struct member *reads; /* what an extern's code reads at most, if a condition holds */
};

/* Arguments and result. A multiplexer's continue in the branch that its selector picks. */
struct signature {
    const struct member *arguments;
    uint32_t argument_count;
    uint32_t size; /* of the argument list so far, in bytes */
    bool variadic;
    const struct type *result, *note;
    const struct expr *fails; /* of a library function */
    const struct expr *selector;
    const struct branch *branches;
    uint32_t branch_count;
    const struct signature *otherwise;
    uint32_t float_count; /* of the floating-point registers taken so far */
};

enum call_class {
    CLASS_FILE = 1 << 0,
    CLASS_DESC = 1 << 1,
    CLASS_NETWORK = 1 << 2,
    CLASS_PROCESS = 1 << 3,
    CLASS_SIGNAL = 1 << 4,
    CLASS_IPC = 1 << 5,
    CLASS_MEMORY = 1 << 6,
    CLASS_CREDS = 1 << 7,
    CLASS_CLOCK = 1 << 8,
    CLASS_PURE = 1 << 9,
    CLASS_STAT = 1 << 10,
    CLASS_LSTAT = 1 << 11,
    CLASS_FSTAT = 1 << 12,
    CLASS_ANY_STAT = 1 << 13,
    CLASS_STATFS = 1 << 14,
    CLASS_FSTATFS = 1 << 15,
    CLASS_ANY_STATFS = 1 << 16,
    CLASS_SETS_ERRNO = 1 << 17, /* a function, when it fails */
};

struct call_desc {
    const char *name;
    const struct signature *signature;
    uint32_t index; /* of a syscall, in its ABI's syscalls */
    uint32_t classes;
    /* The syscalls that this one stands in for, by its first argument; gaps are NULL. */
    const struct call_desc *const *subcalls;
    uint32_t subcall_count;
};

struct library_desc {
    const char *pattern;                      /* of sonames */
    const struct call_desc *const *functions; /* sorted by name */
    uint32_t function_count;
};

struct declaration {
    const char *name;
    const struct type *type;
    unsigned parameter_count;
};

struct abi {
    const char *name;
    uint32_t index; /* in abis */
    uint32_t audit_arch, elf_machine;
    uint32_t word_size;
    const struct call_desc *const *syscalls; /* sorted by name */
    uint32_t syscall_count;
    const struct call_desc *const *by_number; /* gaps are NULL */
    uint32_t number_count;
    const struct library_desc *libraries;
    uint32_t library_count;
    uint32_t float_registers;               /* that pass arguments */
    const struct declaration *public_types; /* that users' files may name */
    uint32_t public_type_count;
};

/* The built-in descriptions, which the build compiles. The native ABI comes first. */
extern const struct abi abis[];
extern const size_t abi_count;

/* Those of every supported machine, and then NULL. */
extern const char *const abi_names[];

/* The type that the descriptions export under a name. A wrong name fails to link. */
#define DESCRIBED(abi, name)                                \
    __extension__({                                         \
        extern const struct type *const described_##name[]; \
        described_##name[(abi)->index];                     \
    })

#endif
