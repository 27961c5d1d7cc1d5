/* Steps through DIEs and reads their attributes. */
#include "prototype/dwarf/reading.h"

#include <string.h>

enum { MAX_NAME_LENGTH = 200 };

static bool found(struct reading *reading, int status)
{
    reading->is_damaged |= status < 0;
    return status == 0 && !reading->is_damaged;
}

bool die_first_child(struct reading *reading, Dwarf_Die *parent, Dwarf_Die *child)
{
    return found(reading, dwarf_child(parent, child));
}

bool die_next_sibling(struct reading *reading, Dwarf_Die *die)
{
    const char *before = die->addr;

    return found(reading, dwarf_siblingof(die, die)) &&
           found(reading, (const char *)die->addr > before ? 0 : -1);
}

static bool follow(struct reading *reading, Dwarf_Attribute *reference, Dwarf_Die *target)
{
    return reference && found(reading, dwarf_formref_die(reference, target) ? 0 : -1);
}

bool die_follow(struct reading *reading, Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;

    return follow(reading, dwarf_attr_integrate(die, name, &attribute), target);
}

Dwarf_Die die_origin(struct reading *reading, Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;

    for (int depth = 0; depth < MAX_DWARF_DEPTH; depth++) {
        if (!follow(reading, dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &origin))
            return die;
        die = origin;
    }
    reading->is_damaged = true;
    return die;
}

bool die_flag(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    bool flag;

    return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

bool die_number(Dwarf_Die *die, unsigned name, uint64_t *number)
{
    Dwarf_Attribute attribute;

    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), number) == 0;
}

const char *die_identifier(struct reading *reading, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die) ?: "";
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");

    if (length == 0 || length > MAX_NAME_LENGTH || name[length] != '\0')
        return NULL;
    return arena_copy(&reading->arena, name, length);
}
