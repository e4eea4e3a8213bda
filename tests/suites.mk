# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make demo, test, test-ci, test-release and test-all. Each starts from a bare Debian machine.

KERNEL ?= 6.1
OTHER_KERNELS = $(filter-out $(KERNEL),5.10 6.1 6.12 7.3 7.3-rt)

HOST_TESTS = $(UNIT_TESTS) $(sort $(wildcard tests/cli/*.bats))
GUEST_TESTS = $(sort $(wildcard tests/guest/*.bats))
SLOW_TESTS = $(sort $(wildcard tests/guest/slow/*.bats)) $(sort $(wildcard tests/package/*.bats))
RELEASE_TESTS = $(sort $(wildcard tests/release/*.bats))
STRESS_TEST = tests/guest/slow/stress.bats
# What depends most on the kernel's version.
KERNEL_TESTS = tests/guest/session.bats tests/guest/region.bats tests/guest/programs.bats \
	tests/guest/calls.bats tests/guest/slow/call-limits.bats tests/guest/slow/owners.bats
# What holds on either vendor's CPU, and runs on Zen 2 and Zen 4 too. CI leaves out the second list.
ZEN_TESTS = tests/guest/session.bats tests/guest/region.bats tests/guest/slow/amd.bats
MORE_ZEN_TESTS = tests/guest/programs.bats tests/guest/calls.bats \
	$(addprefix tests/guest/slow/,probes.bats owners.bats faults.bats)

.PHONY: setup demo test test-ci test-all test-release test-programs
setup:
	@scripts/setup $(KERNEL)

# A second make, because the packages have to be there before anything is compiled.
test-programs: setup
	@$(MAKE) --no-print-directory userspace event-tables unit-tests guest-programs
	@scripts/vm --kernel $(KERNEL) --build

test: test-programs
	@tests/run $(HOST_TESTS) --kernel $(KERNEL) $(GUEST_TESTS)

test-ci: test-programs
	@scripts/setup $(OTHER_KERNELS) debug
	@STRESS_OPERATIONS=5000 tests/run $(HOST_TESTS) --kernel $(KERNEL) $(GUEST_TESTS) \
		$(addprefix tests/guest/slow/,emulator.bats kernels.bats owners.bats cost.bats check-amd.bats) \
		$(STRESS_TEST) --kernel 5.10 $(KERNEL_TESTS) --kernel 7.3 $(KERNEL_TESTS) \
		--kernel $(KERNEL) --cpu zen2 $(ZEN_TESTS) --cpu zen4 $(ZEN_TESTS)

test-all: test-programs
	@scripts/setup $(OTHER_KERNELS) debug
	@tests/run $(HOST_TESTS) --kernel $(KERNEL) $(STRESS_TEST) $(GUEST_TESTS) \
		$(filter-out $(STRESS_TEST),$(SLOW_TESTS)) $(RELEASE_TESTS) \
		$(foreach kernel,$(OTHER_KERNELS),--kernel $(kernel) $(GUEST_TESTS)) \
		--kernel $(KERNEL) $(foreach cpu,zen2 zen4,--cpu $(cpu) $(ZEN_TESTS) $(MORE_ZEN_TESTS))

test-release: test-programs
	@tests/run --kernel $(KERNEL) $(RELEASE_TESTS)

demo: setup
	@$(MAKE) --no-print-directory userspace
	@scripts/vm --kernel $(KERNEL) -- scripts/vm.d/demo </dev/null
