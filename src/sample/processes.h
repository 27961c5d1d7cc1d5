/* The processes that are being sampled, each with the present map of its code. One that is not
 * known yet is looked up in /proc. */
#ifndef SAMPLE_PROCESSES_H
#define SAMPLE_PROCESSES_H

#include "sample/collector.h"

/* The collector is told when a process ends. It must finish before this is freed. */
struct processes *processes_new(struct collector *collector);
void processes_free(struct processes *processes);

/* creator is the process that made a new one, or 0. */
void processes_add_thread(struct processes *processes, pid_t pid, pid_t creator);
void processes_remove_thread(struct processes *processes, pid_t pid);

void processes_exec(struct processes *processes, pid_t pid);
void processes_rename(struct processes *processes, pid_t pid, const char *name);
void processes_map(struct processes *processes, pid_t pid, struct mapping mapping);

/* A new reference. The map is first read afresh through the thread, if it has no code at pc, or if
 * it is old and is not kept up by processes_map. */
struct code_map *processes_code(struct processes *processes, pid_t pid, pid_t tid, remote_addr pc,
                                bool is_kept_up);

#endif
