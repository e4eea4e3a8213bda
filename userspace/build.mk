# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libpmcctl and the pmcctl tool.

PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
SOVERSION := 1

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
TOOL_PACKAGES := glib-2.0 jansson smartcols
TOOL_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(TOOL_PACKAGES) libkmod))
# That of Ubuntu 20.04.
OLDEST_GLIB := $(addsuffix =GLIB_VERSION_2_64,-DGLIB_VERSION_MIN_REQUIRED -DGLIB_VERSION_MAX_ALLOWED)
# The library's region.h must come before the module's header of the same name.
PMC_CPPFLAGS = -D_GNU_SOURCE -DPMC_VERSION='"$(VERSION)"' -Iuserspace -Iuserspace/lib/include \
	-Imodule/include -I$(B)/generated $(TOOL_CPPFLAGS) $(OLDEST_GLIB) $(CPPFLAGS)
PMC_CFLAGS = -std=gnu11 -fPIC -pthread $(WARNINGS) $(CFLAGS)
# Both are a part of libc since glibc 2.34.
LIB_LIBS = -ldl -pthread
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) $(LIB_LIBS) -lm

sources = $(sort $(wildcard userspace/$(1)/*.c userspace/$(1)/*/*.c))
objects = $(patsubst %.c,$(B)/obj/%.o,$(filter-out userspace/lib/example/%,$(call sources,$(1))))
# Between cli and lib, from the top down: each includes only those after it.
FOLDERS := bench measure report import analysis loader record output
FOLDER_OBJECTS := $(foreach folder,$(FOLDERS),$(call objects,$(folder)))
ARCHIVES := $(B)/obj/tool.a $(B)/lib/libpmcctl.a
SHARED := $(B)/lib/libpmcctl.so.$(SOVERSION)

.PHONY: userspace
userspace: $(B)/bin/pmcctl $(SHARED) $(B)/lib/libpmcctl.a

$(B)/obj/%.o: %.c dkms.conf
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(PMC_CPPFLAGS) $(PMC_CFLAGS) -MMD -MP -c $< -o $@

# Rows such as [0] = "read", from the C library's headers.
$(B)/generated/syscall_names.h:
	@mkdir -p $(@D)
	@$(CC) $(CPPFLAGS) -dM -E -include asm/unistd_64.h -x c /dev/null -o $@.macros
	@sed -n 's/^.define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' $@.macros >$@
$(B)/obj/userspace/measure/probes.o $(B)/lint/userspace/measure/probes.c.tidy: $(B)/generated/syscall_names.h

# What runs between a region's two snapshots is counted with it.
$(B)/obj/userspace/lib/region/calls.o $(B)/obj/userspace/lib/region/rows.o: PMC_CFLAGS += -O2 -fno-stack-protector

$(B)/lib/libpmcctl.a: $(call objects,lib)
$(B)/obj/tool.a: $(FOLDER_OBJECTS)
$(ARCHIVES):
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

$(SHARED): $(call objects,lib) userspace/lib/libpmcctl.map
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) -Wl,--gc-sections -Wl,--as-needed \
		-Wl,--version-script=$(filter %.map,$^) $(filter %.o,$^) $(LIB_LIBS) -o $@
	@ln -sf $(@F) $(@D)/libpmcctl.so

$(B)/bin/pmcctl: $(call objects,cli) $(ARCHIVES)
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed $^ $(TOOL_LIBS) -o $@

-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
