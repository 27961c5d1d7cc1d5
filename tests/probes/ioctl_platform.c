/* The ioctls of watchdogs, counters, infrared devices, clocks, DMA buffers, trusted execution
 * environments and virtual machines. */
#include "ioctl_sweep.h"

#include <linux/counter.h>
#include <linux/kvm.h>
#include <linux/lirc.h>
#include <linux/perf_event.h>
#include <linux/rtc.h>
#include <linux/tee.h>
#include <linux/udmabuf.h>
#include <linux/watchdog.h>

static const unsigned requests[] = {
    WDIOC_GETSUPPORT,
    WDIOC_GETSTATUS,
    WDIOC_SETOPTIONS,
    WDIOC_KEEPALIVE,
    WDIOC_SETTIMEOUT,
    COUNTER_ADD_WATCH_IOCTL,
    COUNTER_ENABLE_EVENTS_IOCTL,
    LIRC_GET_FEATURES,
    LIRC_GET_REC_MODE,
    LIRC_SET_SEND_MODE,
    LIRC_SET_TRANSMITTER_MASK,
    LIRC_GET_LENGTH,
    LIRC_SET_REC_CARRIER,
    RTC_WKALM_RD,
    RTC_WKALM_SET,
    RTC_PLL_GET,
    RTC_PLL_SET,
    RTC_VL_READ,
    RTC_PARAM_GET,
    RTC_PARAM_SET,
    TEE_IOC_VERSION,
    TEE_IOC_CANCEL,
    TEE_IOC_CLOSE_SESSION,
    TEE_IOC_SHM_ALLOC,
    TEE_IOC_SHM_REGISTER,
    TEE_IOC_INVOKE,
    KVM_CHECK_EXTENSION,
    KVM_SET_USER_MEMORY_REGION,
    PERF_EVENT_IOC_QUERY_BPF,
#ifdef __x86_64__ /* the oracles decode these only for a program of their own kind */
    KVM_GET_REGS,
    KVM_SET_REGS,
    KVM_GET_SREGS,
    KVM_SET_SREGS,
    KVM_GET_SUPPORTED_CPUID,
    KVM_SET_CPUID2,
#endif
};

static void probe_trusted_call(unsigned request, size_t header_size)
{
    enum { KINDS = 16, PARAMETER = sizeof(struct tee_ioctl_param) };

    for (uint32_t count = 0; count <= 2 * KINDS; count += KINDS) {
        size_t size = header_size + (size_t)count * PARAMETER;
        char *call = filled(DISTINCT, size);

        memcpy(call + header_size - sizeof count, &count, sizeof count);
        for (size_t i = 0; i < count; i++)
            memcpy(call + header_size + i * PARAMETER,
                   &(uint64_t){i % KINDS | (i < KINDS ? 0 : TEE_IOCTL_PARAM_ATTR_META)},
                   sizeof(uint64_t));
        probe_outcomes(request, &(struct tee_ioctl_buf_data){(uintptr_t)call, size},
                       sizeof(struct tee_ioctl_buf_data));
        PROBE(0, SYS_ioctl, -1, request, (&(struct tee_ioctl_buf_data){(uintptr_t)call, size + 1}));
    }
}

void probes(void)
{
    probe_sized_ioctls(requests, COUNT(requests));
    for (uint64_t parameter = 0; parameter <= 3; parameter++) {
        struct rtc_param setting = {parameter, .uvalue = 1};

        probe_outcomes(RTC_PARAM_GET, &setting, sizeof setting);
        probe_outcomes(RTC_PARAM_SET, &setting, sizeof setting);
    }
    probe_outcomes(UDMABUF_CREATE, &(struct udmabuf_create){1, 1, 2, 3},
                   sizeof(struct udmabuf_create));
    probe_outcomes(UDMABUF_CREATE_LIST, (uint32_t[8]){1, 2, 1}, 8 * sizeof(uint32_t));
    probe_outcomes(PERF_EVENT_IOC_QUERY_BPF, (uint32_t[]){3, 2, 7, 8}, 4 * sizeof(uint32_t));
    probe_outcomes(PERF_EVENT_IOC_MODIFY_ATTRIBUTES, (uint32_t[16]){0, PERF_ATTR_SIZE_VER0},
                   PERF_ATTR_SIZE_VER0);
    probe_trusted_call(TEE_IOC_OPEN_SESSION, sizeof(struct tee_ioctl_open_session_arg));
    probe_trusted_call(TEE_IOC_INVOKE, sizeof(struct tee_ioctl_invoke_arg));
    probe_trusted_call(TEE_IOC_SUPPL_RECV, sizeof(struct tee_iocl_supp_recv_arg));
    probe_trusted_call(TEE_IOC_SUPPL_SEND, sizeof(struct tee_iocl_supp_send_arg));
}
