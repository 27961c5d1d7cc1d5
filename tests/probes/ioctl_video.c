/* The ioctls of Video4Linux. */
#include "ioctl_sweep.h"

#include <sys/time.h>

#include <linux/videodev2.h>

enum { TIME32_BUFFER_SIZE = 80 };

static const unsigned requests[] = {
    VIDIOC_QUERYCAP,
    VIDIOC_ENUM_FMT,
    VIDIOC_G_FMT,
    VIDIOC_S_FMT,
    VIDIOC_TRY_FMT,
    VIDIOC_REQBUFS,
    VIDIOC_EXPBUF,
    VIDIOC_G_FBUF,
    VIDIOC_S_FBUF,
    VIDIOC_STREAMON,
    VIDIOC_STREAMOFF,
    VIDIOC_G_PARM,
    VIDIOC_S_PARM,
    VIDIOC_G_STD,
    VIDIOC_S_STD,
    VIDIOC_ENUMSTD,
    VIDIOC_G_INPUT,
    VIDIOC_S_INPUT,
    VIDIOC_G_CTRL,
    VIDIOC_S_CTRL,
    VIDIOC_G_TUNER,
    VIDIOC_S_TUNER,
    VIDIOC_QUERYCTRL,
    VIDIOC_QUERY_EXT_CTRL,
    VIDIOC_QUERYMENU,
    VIDIOC_CROPCAP,
    VIDIOC_G_CROP,
    VIDIOC_S_CROP,
    VIDIOC_G_EXT_CTRLS,
    VIDIOC_S_EXT_CTRLS,
    VIDIOC_TRY_EXT_CTRLS,
    VIDIOC_ENUM_FRAMESIZES,
    VIDIOC_ENUM_FRAMEINTERVALS,
    VIDIOC_CREATE_BUFS,
    VIDIOC_G_AUDIO,
#ifdef __LP64__ /* for i386, neither oracle has these right */
    VIDIOC_QUERYBUF,
    VIDIOC_QBUF,
    VIDIOC_DQBUF,
    VIDIOC_ENUMINPUT,
#endif
};

static void probe_formats(void)
{
    static const uint32_t codes[] = {V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_Y16_BE, V4L2_SDR_FMT_CU8,
                                     V4L2_META_FMT_UVC, v4l2_fourcc('\'', '\\', '\n', 0xff)};

    for (uint32_t type = 0; type <= V4L2_BUF_TYPE_META_OUTPUT + 1; type++) {
        struct v4l2_format *format = filled(DISTINCT, sizeof *format);

        format->type = type;
        probe_outcomes(VIDIOC_G_FMT, format, sizeof *format);
        probe_outcomes(VIDIOC_S_FMT, format, sizeof *format);
        for (size_t i = 0; i < COUNT(codes); i++)
            PROBE(0, SYS_ioctl, -1, VIDIOC_G_FMT,
                  (&(struct v4l2_format){type, .fmt.pix = {codes[i], 0, codes[i]}}));
    }
    for (uint32_t count = 0; count <= 3; count++) {
        struct v4l2_format overlay = {
            V4L2_BUF_TYPE_VIDEO_OVERLAY,
            .fmt.win = {.clips = filled(DISTINCT, 2 * sizeof(struct v4l2_clip)),
                        .clipcount = count}};
        PROBE(0, SYS_ioctl, -1, VIDIOC_S_FMT, &overlay);
    }
}

/* Words that pick the member of a union, or hold several fields. */
static void probe_unions(void)
{
    const void *pattern = filled(DISTINCT, 256);

    probe_word(VIDIOC_S_PARM, pattern, sizeof(struct v4l2_streamparm), 0);
    probe_word(VIDIOC_G_PARM, pattern, sizeof(struct v4l2_streamparm), 0);
    pattern = filled(DISTINCT, 256);
    probe_word(VIDIOC_ENUM_FRAMESIZES, pattern, sizeof(struct v4l2_frmsizeenum),
               offsetof(struct v4l2_frmsizeenum, type));
    probe_word(VIDIOC_ENUM_FRAMEINTERVALS, pattern, sizeof(struct v4l2_frmivalenum),
               offsetof(struct v4l2_frmivalenum, type));
#ifdef __LP64__
    pattern = filled(DISTINCT, 256);
    probe_word(VIDIOC_DQBUF, pattern, sizeof(struct v4l2_buffer),
               offsetof(struct v4l2_buffer, memory));
    probe_word(VIDIOC_QBUF, pattern, sizeof(struct v4l2_buffer),
               offsetof(struct v4l2_buffer, flags));
    probe_ioctl(_IOWR('V', _IOC_NR(VIDIOC_DQBUF), char[TIME32_BUFFER_SIZE]), TIME32_BUFFER_SIZE);
#endif
}

static void probe_controls(void)
{
    static const uint32_t ids[] = {
        V4L2_CID_BRIGHTNESS, V4L2_CTRL_CLASS_USER, V4L2_CTRL_CLASS_DV + 0xfff,
        V4L2_CID_HUE | V4L2_CTRL_FLAG_NEXT_CTRL, V4L2_CTRL_FLAG_NEXT_COMPOUND};

    for (size_t i = 0; i < COUNT(ids); i++) {
        probe_change(0, VIDIOC_QUERYCTRL, &(struct v4l2_queryctrl){.id = ids[i]},
                     &(struct v4l2_queryctrl){.id = V4L2_CID_BRIGHTNESS},
                     sizeof(struct v4l2_queryctrl));
        probe_change(0, VIDIOC_S_CTRL, &(struct v4l2_control){ids[i], 1},
                     &(struct v4l2_control){ids[i], (int)i}, sizeof(struct v4l2_control));
    }
    for (uint32_t count = 0; count <= 3; count++) {
        const struct v4l2_ext_control two[] = {
            {.id = V4L2_CID_HUE, .value64 = -5},
            {.id = V4L2_CID_RDS_TX_PS_NAME, .size = 4, .string = at_page_end("ab\0c", 4)}};
        struct v4l2_ext_controls list = {.which = V4L2_CTRL_CLASS_USER,
                                         .count = count,
                                         .error_idx = 1,
                                         .controls = at_page_end(two, sizeof two)};

        probe_outcomes(VIDIOC_G_EXT_CTRLS, &list, sizeof list);
        probe_outcomes(VIDIOC_S_EXT_CTRLS, &list, sizeof list);
    }
}

void probes(void)
{
    probe_sized_ioctls(requests, COUNT(requests));
    probe_formats();
    probe_unions();
    probe_controls();
}
