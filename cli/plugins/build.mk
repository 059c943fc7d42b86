libcountertop_a_SOURCES += \
	cli/plugins/plugins.c cli/plugins/plugins.h \
	cli/plugins/privilege.c cli/plugins/privilege.h

# The names carry the interface's version, so that two versions can be installed side by side.
plugindir = $(pkglibdir)/plugins-1
interfacedir = $(includedir)/countertop-1
interface_coredir = $(interfacedir)/core
pkgconfigdir = $(libdir)/pkgconfig
interface_HEADERS = cli/plugins/countertop-plugin.h
interface_core_HEADERS = core/arena.h core/backend.h core/catalog.h core/cpu_list.h core/error.h \
	core/limits.h core/memory.h core/scope.h core/text.h
nodist_pkgconfig_DATA = cli/plugins/countertop-plugin-1.pc
AM_CPPFLAGS += -DPLUGINDIR='"$(plugindir)"' \
	-DPLUGINDIR_FROM_BINDIR='"$(patsubst $(exec_prefix)/%,../%,$(plugindir))"'

# The programs export the functions that the installed headers declare, and no others.
plugin_exports = cli/plugins/exports.list
$(plugin_exports): $(interface_HEADERS) $(interface_core_HEADERS)
	$(AM_V_GEN){ echo '{'; \
		sed -n '/^static/d; s/^[a-z][a-z0-9_ *]*[ *]\([a-z][a-z0-9_]*\)([^(].*/\1;/p' $^; \
		echo '};'; } >$@
EXPORTING_FLAGS = $(AM_LDFLAGS) -Wl,--dynamic-list=$(plugin_exports)
CLEANFILES += $(plugin_exports)

EXTRA_DIST += examples/plugin/Makefile examples/plugin/folder.c

libsupport_a_SOURCES += tests/cli/installed.c tests/cli/installed.h
test_programs += tests/cli/plugin tests/cli/privilege tests/unit/plugin_layout
