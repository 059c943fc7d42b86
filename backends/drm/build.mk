libcountertop_a_SOURCES += backends/drm/drm.c backends/drm/drm.h
