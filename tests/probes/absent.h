/* The old calls that x86_64 has and aarch64 lacks. Their probes do nothing there. */
#ifndef ABSENT_H
#define ABSENT_H

enum { ABSENT_SYSCALL = -7777 };

#ifdef __aarch64__
#define SYS__sysctl ABSENT_SYSCALL
#define SYS_access ABSENT_SYSCALL
#define SYS_afs_syscall ABSENT_SYSCALL
#define SYS_alarm ABSENT_SYSCALL
#define SYS_chmod ABSENT_SYSCALL
#define SYS_chown ABSENT_SYSCALL
#define SYS_creat ABSENT_SYSCALL
#define SYS_create_module ABSENT_SYSCALL
#define SYS_dup2 ABSENT_SYSCALL
#define SYS_epoll_create ABSENT_SYSCALL
#define SYS_epoll_wait ABSENT_SYSCALL
#define SYS_eventfd ABSENT_SYSCALL
#define SYS_fork ABSENT_SYSCALL
#define SYS_futimesat ABSENT_SYSCALL
#define SYS_get_kernel_syms ABSENT_SYSCALL
#define SYS_getdents ABSENT_SYSCALL
#define SYS_getpgrp ABSENT_SYSCALL
#define SYS_getpmsg ABSENT_SYSCALL
#define SYS_inotify_init ABSENT_SYSCALL
#define SYS_lchown ABSENT_SYSCALL
#define SYS_link ABSENT_SYSCALL
#define SYS_lstat ABSENT_SYSCALL
#define SYS_mkdir ABSENT_SYSCALL
#define SYS_mknod ABSENT_SYSCALL
#define SYS_open ABSENT_SYSCALL
#define SYS_pause ABSENT_SYSCALL
#define SYS_pipe ABSENT_SYSCALL
#define SYS_poll ABSENT_SYSCALL
#define SYS_putpmsg ABSENT_SYSCALL
#define SYS_query_module ABSENT_SYSCALL
#define SYS_readlink ABSENT_SYSCALL
#define SYS_rename ABSENT_SYSCALL
#define SYS_rmdir ABSENT_SYSCALL
#define SYS_security ABSENT_SYSCALL
#define SYS_select ABSENT_SYSCALL
#define SYS_signalfd ABSENT_SYSCALL
#define SYS_stat ABSENT_SYSCALL
#define SYS_symlink ABSENT_SYSCALL
#define SYS_sysfs ABSENT_SYSCALL
#define SYS_time ABSENT_SYSCALL
#define SYS_tuxcall ABSENT_SYSCALL
#define SYS_unlink ABSENT_SYSCALL
#define SYS_uselib ABSENT_SYSCALL
#define SYS_ustat ABSENT_SYSCALL
#define SYS_utime ABSENT_SYSCALL
#define SYS_utimes ABSENT_SYSCALL
#define SYS_vfork ABSENT_SYSCALL
#define SYS_vserver ABSENT_SYSCALL
#endif

#endif
