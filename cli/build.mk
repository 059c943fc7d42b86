libcountertop_a_SOURCES += \
	cli/catalog.c \
	cli/commands.h \
	cli/doctor.c \
	cli/launch.c cli/launch.h \
	cli/list.c \
	cli/options.c cli/options.h \
	cli/output.c cli/output.h \
	cli/perf_command.c cli/perf_command.h \
	cli/plan.c \
	cli/preset.c \
	cli/screen.c \
	cli/session.c cli/session.h \
	cli/stat.c \
	cli/sweep.c \
	cli/table.c cli/table.h \
	cli/values.c cli/values.h
