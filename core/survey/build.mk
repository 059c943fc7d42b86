libcountertop_a_SOURCES += \
	cli/ranking_writer.c cli/ranking_writer.h \
	core/survey/census.c core/survey/census.h \
	core/survey/choice.c core/survey/choice.h \
	core/survey/linger.c core/survey/linger.h \
	core/survey/processes.c core/survey/processes.h \
	core/survey/ranking.c core/survey/ranking.h \
	core/survey/spread.c core/survey/spread.h \
	core/survey/sweep.c core/survey/sweep.h \
	core/survey/turns.c core/survey/turns.h \
	core/survey/worker.c core/survey/worker.h
test_programs += tests/cli/sweep tests/unit/processes tests/unit/spread tests/unit/sweep
