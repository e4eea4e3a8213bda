#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The front-end filter. The emulator counts loads for DSB_MISS, and stores for L1I_MISS.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load ../lib/helpers
load ../lib/counting
load ../lib/cores

setup_file() {
	guest_boot --cpu skylake
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

@test "each filter counts its own events, in a pass of its own" {
	measure 0 frontend_retired.dsb_miss:u,frontend_retired.l1i_miss:u "loads -r 1 hit $LOADS"
	within 1 "$(in_region frontend_retired.dsb_miss:u)" "$LOADS"
	between 0 "$(in_region frontend_retired.l1i_miss:u)" 2000
	between 1 "$(total frontend_retired.l1i_miss:u)" 20000
	json '.counts[0].encoding == "0x01c6,frontend=0x11"'
}

@test "perf counts the same for the same name" {
	measure 0 frontend_retired.dsb_miss:u "loads hit $LOADS"
	ours=$(total frontend_retired.dsb_miss:u)
	run -0 --separate-stderr guest "perf stat -x, -e frontend_retired.dsb_miss:u loads hit $LOADS"
	within 1 "$ours" "$(perf_count frontend_retired.dsb_miss:u)"
}

@test "the register is set for the session, and put back" {
	run -0 --separate-stderr guest 'wrmsr -a 0x3f7 0x13
		pmcctl start 0xc6:0x01:frontend=0x400406; rdmsr -p 1 0x3f7
		pmcctl stop >/dev/null; rdmsr -p 1 0x3f7'
	[ "${lines[*]}" = '400406 13' ]
}

@test "two filters do not fit one pass" {
	refused 2 'one front-end filter' 'split the group' \
		'pmcctl stat -e {frontend_retired.dsb_miss\,frontend_retired.l1i_miss} -- true'
}
