#include "event/facts.h"

#include <linux/sched.h>

#define KIND(name, flag) name, #flag, flag

const struct namespace_kind namespace_kinds[] = {
    {KIND("cgroup", CLONE_NEWCGROUP)}, {KIND("ipc", CLONE_NEWIPC)},   {KIND("mnt", CLONE_NEWNS)},
    {KIND("net", CLONE_NEWNET)},       {KIND("pid", CLONE_NEWPID)},   {KIND("time", CLONE_NEWTIME)},
    {KIND("uts", CLONE_NEWUTS)},       {KIND("user", CLONE_NEWUSER)},
};
