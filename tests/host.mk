# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Test programs: one binary for each tests/unit/*_test.c and each tests/guest/programs/*.c.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(B)/unit/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(B)/obj/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
GUEST_PROGRAMS := $(patsubst tests/guest/programs/%.c,$(B)/guest/bin/%, \
	$(wildcard tests/guest/programs/*.c))

.PHONY: unit-tests guest-programs
unit-tests: $(UNIT_TESTS)
guest-programs: $(GUEST_PROGRAMS)

$(UNIT_TESTS): $(B)/unit/%: $(B)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(ARCHIVES)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(TOOL_LIBS) -o $@

# Static, so that the dynamic loader adds nothing to counts that are known in advance.
$(GUEST_PROGRAMS): $(B)/guest/bin/%: $(B)/obj/tests/guest/programs/%.o $(B)/lib/libpmcctl.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -static $^ $(LIB_LIBS) -o $@

guest-programs: $(B)/guest/bin/device32
$(B)/guest/bin/device32: tests/guest/compat/device32.c tests/guest/programs/request.h \
		module/include/pmcctl/uapi.h
	@mkdir -p $(@D)
	@$(CC) -m32 -O2 $(WARNINGS) -static -nostdlib -fno-pie -fno-stack-protector -Wl,-e,start \
		-Imodule/include -idirafter /usr/include/$(shell $(CC) -print-multiarch) $< -o $@
