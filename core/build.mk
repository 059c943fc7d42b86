libcountertop_a_SOURCES += \
	core/arena.c core/arena.h \
	core/backend.c core/backend.h \
	core/catalog.c core/catalog.h \
	core/clock.h \
	core/conflict.c core/conflict.h \
	core/conflict_reason.c core/conflict_reason.h \
	core/cover.c core/cover.h \
	core/cpu_list.c core/cpu_list.h \
	core/derive.c core/derive.h \
	core/dynamic.c core/dynamic.h \
	core/error.c core/error.h \
	core/file.c core/file.h \
	core/folders.c core/folders.h \
	core/formula.c core/formula.h \
	core/formula_parse.c \
	core/formula_program.h \
	core/frame.h \
	core/groupings.c core/groupings.h \
	core/history.c core/history.h \
	core/json_file.c core/json_file.h \
	core/library.c core/library.h \
	core/limits.h \
	core/listener.c core/listener.h \
	core/local.c core/local.h \
	core/map.c core/map.h \
	core/memory.c core/memory.h \
	core/meters.c core/meters.h \
	core/metric.c core/metric.h \
	core/monitor.c core/monitor.h \
	core/named_files.c core/named_files.h \
	core/names.c core/names.h \
	core/passes.c core/passes.h \
	core/plan.c core/plan.h \
	core/preset_file.c core/preset_file.h \
	core/presets.c core/presets.h \
	core/reader.h \
	core/roster.c core/roster.h \
	core/sampler.c core/sampler.h \
	core/scope.c core/scope.h \
	core/search.c core/search.h \
	core/selection.c core/selection.h \
	core/series.c core/series.h \
	core/setup.c core/setup.h \
	core/solver.c core/solver.h \
	core/source.h \
	core/tally.c core/tally.h \
	core/text.c core/text.h \
	core/thread.c core/thread.h \
	core/units.c core/units.h

test_programs += tests/unit/formula
test_programs += tests/unit/history tests/unit/names tests/unit/sampler tests/unit/solver tests/unit/text
