# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make             build for the running kernel, against the installed pmcctl
# make KDIR=DIR    build for another kernel
# make PMCCTL=0    compile the regions out; the module then loads without pmcctl

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: modules clean
modules clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) $@
