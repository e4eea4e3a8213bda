# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The emulator's own programs. scripts/vm builds them, and passes QEMU_INCLUDE from its cache.

EMULATOR_CFLAGS = -std=gnu11 -D_GNU_SOURCE -O2 -g $(WARNINGS)

.PHONY: emulator
emulator: $(B)/vm/vpmu.so $(B)/vm/link $(B)/vm/selinux.policy

$(B)/vm/vpmu.so: $(wildcard tests/vpmu/*.[ch])
	@mkdir -p $(@D)
	@echo "  CC      $@"
	@$(CC) $(EMULATOR_CFLAGS) -shared -fPIC -flto -fno-plt -fvisibility=hidden \
		-isystem $(QEMU_INCLUDE) $(shell $(PKG_CONFIG) --cflags glib-2.0) \
		$(filter %.c,$^) -o $@

$(B)/vm/link: scripts/vm.d/link.c
	@mkdir -p $(@D)
	@echo "  CC      $@"
	@$(CC) $(EMULATOR_CFLAGS) -static $< -o $@

$(B)/vm/selinux.policy: scripts/vm.d/selinux.cil
	@mkdir -p $(@D)
	@echo "  SECILC  $@"
	@secilc --policyvers 31 --output $@ --filecontext /dev/null $<
