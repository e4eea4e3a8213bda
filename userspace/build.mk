# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libpmcctl and the pmcctl tool.

PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
SOVERSION := 1

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
TOOL_PACKAGES := jansson smartcols libkmod
# The library's region.h must come before the module's header of the same name.
PMC_CPPFLAGS = -D_GNU_SOURCE -DPMC_VERSION='"$(VERSION)"' -Iuserspace -Iuserspace/lib/include \
	-Imodule/include $(shell $(PKG_CONFIG) --cflags $(TOOL_PACKAGES)) $(CPPFLAGS)
PMC_CFLAGS = -std=gnu11 -fPIC -pthread $(WARNINGS) $(CFLAGS)
LIB_LIBS = -lpfm -pthread
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) $(LIB_LIBS) -lm

sources = $(sort $(wildcard userspace/$(1)/*.c userspace/$(1)/*/*.c))
objects = $(patsubst %.c,$(B)/obj/%.o,$(filter-out userspace/lib/example/%,$(call sources,$(1))))
ARCHIVES := $(B)/obj/bench.a $(B)/obj/report.a $(B)/lib/libpmcctl.a
SHARED := $(B)/lib/libpmcctl.so.$(SOVERSION)

.PHONY: userspace
userspace: $(B)/bin/pmcctl $(SHARED) $(B)/lib/libpmcctl.a

$(B)/obj/%.o: %.c dkms.conf
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(PMC_CPPFLAGS) $(PMC_CFLAGS) -MMD -MP -c $< -o $@

$(B)/lib/libpmcctl.a: $(call objects,lib)
$(B)/obj/report.a: $(call objects,report)
$(B)/obj/bench.a: $(call objects,bench)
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
