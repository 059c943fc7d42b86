CFLAGS ?= -O2 -Wall -Wextra
INTERFACE = countertop-plugin-1
plugindir = $(shell pkg-config --variable=plugindir $(INTERFACE))

folder.so: folder.c
	$(CC) $(CFLAGS) $$(pkg-config --cflags $(INTERFACE)) -fPIC -fvisibility=hidden -shared -o $@ $<

install: folder.so
	install -D -m 644 -t "$(DESTDIR)$(plugindir)" $<
.PHONY: install
