# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Entry points. The rules live beside what they build, in the *.mk files.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
B := build

.PHONY: all clean
all: userspace module

include userspace/build.mk
include $(sort $(wildcard module/*.mk scripts/*.mk tests/*.mk))

clean:
	rm -rf $(B)
