/* Mapping, protecting and placing memory. */
#include "probe.h"

#include <sys/mman.h>
#include <sys/uio.h>

enum { SYS_MAP_SHADOW_STACK = 453, SYS_MSEAL = 462, PAGE = 4096, HUGE_2MB = 21 << 26 };

#ifdef SYS_mmap2
#define SYS_MAP SYS_mmap2
#else
#define SYS_MAP SYS_mmap
#endif

static void probe_flags(unsigned long flags)
{
    PROBE(0x10000, SYS_MAP, NULL, PAGE, flags, flags, -1, 0);
    PROBE(0, SYS_mprotect, 0x10000, PAGE, flags);
    PROBE(0x20000, SYS_mremap, 0x10000, PAGE, -1L, flags, 0x20000);
    PROBE(0, SYS_msync, 0x10000, PAGE, flags);
    PROBE(0, SYS_mlock2, 0x10000, PAGE, flags);
    PROBE(0, SYS_mlockall, flags);
    PROBE(1, SYS_pkey_alloc, flags, flags);
    PROBE(0, SYS_memfd_create, "name", flags);
    PROBE(0, SYS_memfd_secret, flags);
    PROBE(0x10000, SYS_MAP_SHADOW_STACK, NULL, PAGE, flags);
    PROBE(0, SYS_MSEAL, 0x10000, PAGE, flags);
}

static void probe_mappings(void)
{
    static const long calls[] = {SYS_munmap, SYS_mlock, SYS_munlock, SYS_munlockall, SYS_brk};

    for (int type = 0; type < 16; type++)
        PROBE(-2 * PAGE, SYS_MAP, 0x10000, -1L, PROT_READ, type | HUGE_2MB, DIRTY(0), -1L);
    for (int flags = 0; flags < 8; flags++)
        PROBE(-EINVAL, SYS_mremap, NULL, 0, 0, flags, NULL);
    for (size_t i = 0; i < COUNT(calls); i++) {
        PROBE(0x10000, calls[i], NULL, 0);
        PROBE(0, calls[i], -1L, -1L);
    }
    PROBE(0, SYS_remap_file_pages, 0x10000, PAGE, PROT_READ, -1L, MAP_SHARED | MAP_NONBLOCK);
    PROBE(0, SYS_pkey_mprotect, 0x10000, PAGE, PROT_READ, DIRTY(-1));
    PROBE(0, SYS_pkey_free, DIRTY(-1));
    PROBE(0, SYS_memfd_create, "a name of more than thirty-two bytes", MFD_HUGETLB | HUGE_2MB);
#ifdef __i386__
    static const long arguments[] = {0, PAGE, PROT_READ, MAP_PRIVATE, 0, PAGE};
    PROBE(0x10000, SYS_mmap, arguments);
    PROBE(-EFAULT, SYS_mmap, unreadable());
#endif
}

static void probe_paging(void)
{
    static const unsigned char residency[40] = {1, 0, 0xfe, 0xff};

    for (int advice = -1; advice <= 104; advice++)
        PROBE(0, SYS_madvise, 0x10000, PAGE, DIRTY(advice));
    for (size_t pages = 0; pages < COUNT(residency); pages += 8) {
        PROBE(0, SYS_mincore, 0x10000, pages * PAGE, residency);
        PROBE(0, SYS_mincore, 0x10000, pages * PAGE + 1, residency);
    }
    PROBE(0, SYS_mincore, 0x10000, 3 * PAGE, at_page_end(residency, 2));
    PROBE(-ENOMEM, SYS_mincore, 0x10000, PAGE, residency);
    PROBE(-ENOMEM, SYS_mincore, 0x10000, 0, residency);
}

static void probe_other_processes(void)
{
    static const struct iovec vectors[] = {{"first", 5}, {"second", 6}};

    PROBE(7, SYS_process_vm_readv, DIRTY(7), vectors, 2, vectors, 2, -1L);
    PROBE(-EPERM, SYS_process_vm_readv, 7, vectors, 2, NULL, 0, 0);
    PROBE(7, SYS_process_vm_writev, DIRTY(7), vectors, 2, vectors, 2, -1L);
    PROBE(-EFAULT, SYS_process_vm_writev, 7, unreadable(), 1, unreadable(), -1L, 0);
    PROBE(11, SYS_process_madvise, 0, vectors, 2, MADV_COLD, DIRTY(1));
    PROBE(0, SYS_process_mrelease, 0, DIRTY(1));
}

static void probe_numa(void)
{
    static const unsigned long nodes[3] = {1, 0, -1L};
    static const unsigned long limits[] = {0, 1, 2, 33, 34, 65, 66, 97, -1L};
    static const int statuses[] = {0, 1, -ENOENT, -600, -4096};
    static const void *const pages[COUNT(statuses)] = {NULL, (void *)0x10000};

    for (unsigned long flag = 1; flag; flag <<= 1) {
        PROBE(0, SYS_mbind, 0x10000, PAGE, flag, NULL, 0, flag);
        PROBE(0, SYS_set_mempolicy, flag | 0x8001, NULL, 0);
        PROBE(0, SYS_get_mempolicy, NULL, NULL, 0, NULL, flag);
        PROBE(0, SYS_move_pages, 0, 0, NULL, NULL, NULL, flag);
    }
    for (size_t i = 0; i < COUNT(limits); i++) {
        void *mask = at_page_end(nodes, sizeof nodes);
        PROBE(0, SYS_set_mempolicy, i, mask, limits[i]);
        PROBE(0, SYS_get_mempolicy, at_page_end(&(int){i}, sizeof(int)), mask, limits[i], -1L, 0);
    }
    PROBE(0, SYS_mbind, NULL, -1L, -1L, at_page_end(nodes, sizeof nodes), 1000, -1L);
    PROBE(-EINVAL, SYS_get_mempolicy, statuses, nodes, 2, NULL, -1L);
    PROBE(0, SYS_migrate_pages, DIRTY(7), 2, nodes, nodes + 2);
    PROBE(0, SYS_move_pages, DIRTY(7), COUNT(pages), pages, statuses, statuses, -1L);
    PROBE(-EPERM, SYS_move_pages, 7, 1, pages, NULL, statuses, 0);
    PROBE(-EPERM, SYS_move_pages, 7, 0, pages, NULL, statuses, 0);
    PROBE(-EINVAL, SYS_get_mempolicy, NULL, nodes, 0, NULL, 0);
    PROBE(0, SYS_set_mempolicy_home_node, 0x10000, -1L, -1L, -1L);
}

void probes(void)
{
    for (unsigned long flag = 1; flag; flag <<= 1)
        probe_flags(flag);
    probe_flags(0);
    probe_flags(-1L);
    probe_mappings();
    probe_paging();
    probe_other_processes();
    probe_numa();
}
