libcountertop_a_SOURCES += \
	cli/stream/answers.c cli/stream/answers.h \
	cli/stream/trace.c cli/stream/trace.h \
	cli/stream/usage.c cli/stream/usage.h \
	core/stream/description.c core/stream/description.h \
	core/stream/frames.c core/stream/frames.h \
	core/stream/header.c core/stream/header.h \
	core/stream/lines.c core/stream/lines.h \
	core/stream/link.c core/stream/link.h \
	core/stream/members.c core/stream/members.h \
	core/stream/mirror.c core/stream/mirror.h \
	core/stream/player.c core/stream/player.h \
	core/stream/recorder.c core/stream/recorder.h \
	core/stream/remote.c core/stream/remote.h \
	core/stream/remote_library.c core/stream/remote_library.h \
	core/stream/remote_source.c core/stream/remote_source.h \
	core/stream/replay.c core/stream/replay.h \
	core/stream/scope_words.c core/stream/scope_words.h \
	core/stream/sink.c core/stream/sink.h \
	core/stream/wire.c core/stream/wire.h

libsupport_a_SOURCES += tests/support/sshd.c tests/support/sshd.h
test_programs += tests/cli/recording tests/cli/remote tests/unit/replay

if WITH_TUI
libcountertop_a_SOURCES += \
	tui/stream/playback.c tui/stream/playback.h \
	tui/stream/recording.c tui/stream/recording.h
test_programs += tests/screen/stream
endif
