/* Finding things in descriptions. Each function returns NULL where there is no such thing. */
#ifndef DESC_LOOKUP_H
#define DESC_LOOKUP_H

#include "desc/desc.h"

const struct abi *abi_by_audit_arch(uint32_t audit_arch);
const struct abi *abi_by_elf_machine(uint32_t machine, size_t word_size);

const struct call_desc *abi_syscall_by_number(const struct abi *abi, uint64_t number);
const struct call_desc *abi_syscall_by_name(const struct abi *abi, const char *name);
const struct call_desc *abi_function(const struct abi *abi, const char *soname, const char *name);

/* -1 if there is no such syscall, or it is reached only through another. */
int64_t abi_syscall_number(const struct abi *abi, const char *name);

/* The first of an enum's constants with this value. Others with it follow. */
const struct constant *enum_find(const struct type *type, uint64_t value);
const char *enum_name(const struct type *type, uint64_t value);

const struct member *struct_member(const struct type *type, const char *name);
const struct branch *branch_find(const struct branch *branches, size_t count, uint64_t value);

const char *errno_name(uint64_t number);
const char *signal_name(uint64_t number);

#endif
