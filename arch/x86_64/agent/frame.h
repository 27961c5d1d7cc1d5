/* Where the agent keeps a thread's registers. The assembler reads this too.
 *
 * A thread finds its frame through the GS base, which Linux programs leave alone. The few that use
 * it align it, so a tag in its low byte tells ours from theirs. */
#ifndef ARCH_X86_64_AGENT_FRAME_H
#define ARCH_X86_64_AGENT_FRAME_H

/* Indices of words. Up to FRAME_RSP they are those of ptrace's registers. */
#define FRAME_R15 0
#define FRAME_R14 1
#define FRAME_R13 2
#define FRAME_R12 3
#define FRAME_RBP 4
#define FRAME_RBX 5
#define FRAME_R11 6
#define FRAME_R10 7
#define FRAME_R9 8
#define FRAME_R8 9
#define FRAME_RAX 10
#define FRAME_RCX 11
#define FRAME_RDX 12
#define FRAME_RSI 13
#define FRAME_RDI 14
#define FRAME_NUMBER 15 /* rax as it came */
#define FRAME_ORIGIN 16 /* rcx as it came: the end of a syscall instruction, or a trampoline */
#define FRAME_RESUME 17
#define FRAME_FLAGS 18
#define FRAME_RSP 19
#define FRAME_STAGE 20    /* its upper half is the key of a hook */
#define FRAME_ENTRANCE 21 /* the agent's */
#define FRAME_LIFELINE 22 /* the address of a byte that is 0 once the tracer is gone */
#define FRAME_WORDS 23

#define FRAME_TAG 0x53

#define STAGE_SYSCALL 1
#define STAGE_RETURNED 2 /* from the syscall, whose result is in the frame */
#define STAGE_HOOK 3
#define STAGE_MARK 0x100 /* is added to those by the agent */

/* A hook's trampoline frees two registers by putting them below the red zone. */
#define HOOK_SAVED_RCX (-136)
#define HOOK_SAVED_R11 (-144)

/* Where a thread goes on, from the start of that trampoline's code. */
#define HOOK_DECLINED 46
#define HOOK_ACCEPTED 75

#ifndef __ASSEMBLER__
#include <stdint.h>

/* The agent's stack lies just below. */
struct agent_frame {
    _Alignas(256) uint64_t words[FRAME_WORDS];
};

/* The start of the agent's image: offsets in it. */
struct agent_header {
    uint32_t memory_name;
    uint32_t exempt; /* from here on, syscalls are not dispatched */
    uint32_t entrance, registers_saved, flags_saved;
    uint32_t syscall, syscall_end, result_saved;
};
#endif

#endif
