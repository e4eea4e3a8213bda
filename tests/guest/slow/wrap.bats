#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Totals outlive the counters' width. Here they have 36 bits, and each load counts 2,048 times.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module

SCALE=2048
LOADS=$((7 * (1 << 36) / SCALE / 2)) # three and a half wraps

setup_file() {
	guest_boot --fault fast-wrap
}

teardown_file() {
	guest_halt
}

# With the module that is loaded, and nobody reading until the end.
total_is_right() {
	run --separate-stderr guest "pmcctl start -C 1 0xd0:0x81:u; taskset -c 1 loads hit $LOADS
		pmcctl stop --json"
	within 1 "$(json '.counts[0].count')" $((LOADS * SCALE))
}

@test "three wraps with no reader give the right total" {
	guest 'insmod $PMCCTL_KO'
	total_is_right
}

@test "and they do not without the folding timer" {
	copy=$TOP/build/without-timer/${PMCCTL_KERNEL:-default}
	mkdir -p "$copy"
	cp -pru "$TOP"/{Kbuild,dkms.conf,module} "$copy"
	sed '/^\thrtimer_start(/d' "$TOP/module/pass/cpu.c" >"$copy/module/pass/cpu.c"
	run -1 cmp -s "$TOP/module/pass/cpu.c" "$copy/module/pass/cpu.c"
	"$TOP/scripts/vm" --kbuild "$copy"
	guest_boot --fault fast-wrap
	guest "insmod $copy/pmcctl.ko"
	if total_is_right; then
		false
	fi
	[ "$(json .format)" = 1 ]
}
