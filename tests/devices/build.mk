# A driver's folder adds its library here. It is made of that folder's sources and the frame's.
device_models = tests/devices/msm/model.so
check_DATA = $(device_models)
MOSTLYCLEANFILES = $(device_models)
EXTRA_DIST += tests/devices

# It is preloaded into programs that have no sanitizer, too.
tests/devices/%/model.so: $(wildcard $(srcdir)/tests/devices/*.[ch] $(srcdir)/tests/devices/*/*.[ch])
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) \
		$(filter-out -fsanitize% --coverage,$(CFLAGS) $(LDFLAGS)) -fPIC -shared -Wl,-Bsymbolic \
		-o $@ $(wildcard $(srcdir)/tests/devices/*.c $(srcdir)/tests/devices/$*/*.c) -ldl -lm

libsupport_a_SOURCES += tests/devices/support/device.c tests/devices/support/device.h
