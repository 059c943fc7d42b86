/* The counter requests of Linux's uapi/drm/panfrost_drm.h, for the model and its lab check. */
#ifndef TESTS_DEVICES_MALI_PANFROST_DRM_H
#define TESTS_DEVICES_MALI_PANFROST_DRM_H

#include <drm.h>

struct drm_panfrost_get_param {
    __u32 param;
    __u32 pad;
    __u64 value;
};

struct drm_panfrost_perfcnt_enable {
    __u32 enable;
    __u32 counterset;
};

struct drm_panfrost_perfcnt_dump {
    __u64 buf_ptr;
};

#define DRM_IOCTL_PANFROST_GET_PARAM DRM_IOWR(DRM_COMMAND_BASE + 4, struct drm_panfrost_get_param)
#define DRM_IOCTL_PANFROST_PERFCNT_ENABLE                                                          \
    DRM_IOW(DRM_COMMAND_BASE + 6, struct drm_panfrost_perfcnt_enable)
#define DRM_IOCTL_PANFROST_PERFCNT_DUMP                                                            \
    DRM_IOW(DRM_COMMAND_BASE + 7, struct drm_panfrost_perfcnt_dump)

enum {
    DRM_PANFROST_PARAM_GPU_PROD_ID = 0,
    DRM_PANFROST_PARAM_SHADER_PRESENT = 2,
    DRM_PANFROST_PARAM_TILER_PRESENT = 3,
    DRM_PANFROST_PARAM_L2_PRESENT = 4,
    DRM_PANFROST_PARAM_L2_FEATURES = 8,
    DRM_PANFROST_PARAM_MEM_FEATURES = 11,
    DRM_PANFROST_PARAM_AFBC_FEATURES = 40,
};

#endif
