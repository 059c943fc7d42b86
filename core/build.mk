libcountertop_a_SOURCES += \
	core/arena.c core/arena.h \
	core/backend.c core/backend.h \
	core/catalog.c core/catalog.h \
	core/clock.h \
	core/cpu_list.c core/cpu_list.h \
	core/error.c core/error.h \
	core/file.c core/file.h \
	core/folders.c core/folders.h \
	core/json_file.c core/json_file.h \
	core/library.c core/library.h \
	core/limits.h \
	core/memory.c core/memory.h \
	core/names.c core/names.h \
	core/reader.h \
	core/scope.c core/scope.h \
	core/search.c core/search.h \
	core/text.c core/text.h
