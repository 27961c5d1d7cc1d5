/* lsm_get_self_attr. */
#include "fill.h"

enum { LSM_GET_SELF_ATTR = 459, CURRENT = 100, SELINUX = 101, SINGLE = 1 };

void probes(void)
{
    const uint64_t two[] = {SELINUX, 0, 40, 3, 0x6261, SELINUX, 1, 40, 2, 0x63};
    const void *contexts = at_page_end(two, sizeof two);

    for (unsigned flags = 0; flags <= 2; flags++) {
        for (uint32_t size = 0; size <= 120; size += 20) {
            PROBE(2, LSM_GET_SELF_ATTR, DIRTY(CURRENT), contexts, &size, DIRTY(flags));
            PROBE(-E2BIG, LSM_GET_SELF_ATTR, CURRENT, contexts, &size, flags);
        }
        PROBE(1, LSM_GET_SELF_ATTR, CURRENT, NULL, &(uint32_t){40}, flags);
    }
    PROBE(1, LSM_GET_SELF_ATTR, CURRENT, contexts, NULL, 0);
    PROBE(1, LSM_GET_SELF_ATTR, CURRENT, contexts, NULL, SINGLE);
    PROBE(1, LSM_GET_SELF_ATTR, CURRENT, filled(DISTINCT, 32), &(uint32_t){32}, SINGLE);
    PROBE(1, LSM_GET_SELF_ATTR, CURRENT, filled(DISTINCT, 31), &(uint32_t){32}, SINGLE);
    PROBE(1, LSM_GET_SELF_ATTR, CURRENT, filled(ZEROS, 80), &(uint32_t){80}, SINGLE);
}
