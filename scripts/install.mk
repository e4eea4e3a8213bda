# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Installing and packaging. scripts/install knows the files.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

INSTALLER = VERSION='$(VERSION)' SOVERSION='$(SOVERSION)' BUILD='$(B)' DESTDIR='$(DESTDIR)' \
	PREFIX='$(PREFIX)' LIBDIR='$(LIBDIR)' scripts/install

.PHONY: install dkms-install uninstall deb

install: userspace $(filter events,$(MAKECMDGOALS))
	@$(INSTALLER) files

dkms-install: install
	@$(INSTALLER) dkms

uninstall:
	@$(INSTALLER) remove

deb: event-tables
	@scripts/build-debs $(VERSION) $(B)/deb $(EVENT_TABLES)
