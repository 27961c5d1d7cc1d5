@ A 32-bit ARM program: calls getppid from ARM and from Thumb code, and exits with 7.
    .syntax unified
    .global _start
_start:
    mov r0, #1
    mov r7, #64
    svc 0
    blx in_thumb

    .thumb
    .thumb_func
in_thumb:
    movs r0, #2
    svc 0
    movs r0, #7
    movs r7, #248
    svc 0
