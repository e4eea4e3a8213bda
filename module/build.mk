# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module, for the running kernel or for KDIR. Kbuild writes beside its sources, so it is
# given a tree of links under build/.

KDIR ?= /lib/modules/$(shell uname -r)/build
MODULE_SOURCES := Kbuild dkms.conf \
	$(filter-out module/example/%,$(wildcard module/*.[ch] module/*/*.[ch] module/include/*/*.h))

.PHONY: module
module:
	@test -f "$(KDIR)/Makefile" || { \
		echo "There are no kernel headers in $(KDIR)." >&2; \
		echo "Install linux-headers-$$(uname -r), set KDIR, or run 'make userspace'." >&2; \
		exit 1; }
	@mkdir -p $(addprefix $(B)/module/,$(sort $(dir $(MODULE_SOURCES))))
	@for source in $(MODULE_SOURCES); do ln -sf "$(CURDIR)/$$source" $(B)/module/$$source; done
	$(MAKE) -C "$(KDIR)" M="$(abspath $(B)/module)" modules
