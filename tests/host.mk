# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Test programs: one binary for each *_test.c under tests/unit and each tests/guest/programs/*.c.

UNIT_OBJECTS := $(patsubst %.c,$(B)/obj/%.o,$(sort $(shell find tests/unit -name '*.c' 2>/dev/null)))
UNIT_MAINS := $(filter %_test.o,$(UNIT_OBJECTS))
UNIT_SUPPORT := $(filter-out %_test.o,$(UNIT_OBJECTS))
unit_test = $(addprefix $(B)/unit/,$(basename $(notdir $(1))))
UNIT_TESTS := $(call unit_test,$(UNIT_MAINS))
$(if $(filter-out $(words $(UNIT_TESTS)),$(words $(sort $(UNIT_TESTS)))), \
	$(error two files *_test.c under tests/unit have the same name))
GUEST_PROGRAMS := $(patsubst tests/guest/programs/%.c,$(B)/guest/bin/%, \
	$(wildcard tests/guest/programs/*.c))

.PHONY: unit-tests guest-programs
unit-tests: $(UNIT_TESTS)
guest-programs: $(GUEST_PROGRAMS)

$(UNIT_OBJECTS): PMC_CPPFLAGS += -Itests/unit
$(foreach main,$(UNIT_MAINS),$(eval $(call unit_test,$(main)): $(main)))
$(UNIT_TESTS): $(UNIT_SUPPORT) $(ARCHIVES)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(ARCHIVES) -lcmocka -lpfm $(TOOL_LIBS) -o $@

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
