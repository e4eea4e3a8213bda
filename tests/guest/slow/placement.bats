#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Spellings, placement and offcore filters, down to the registers of the emulated Haswell.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load ../lib/helpers
load ../lib/counting
load ../lib/cores

setup_file() {
	guest_boot
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

@test "every spelling of an event counts the same loads" {
	measure 1 'd1:08:u,r5108d1,cpu/event=0xd1,umask=8/u,MEM_LOAD_UOPS_RETIRED:L1_MISS:k=0' \
		"loads miss $LOADS"
	json '.counts | length == 4 and all(.name == "MEM_LOAD_UOPS_RETIRED.L1_MISS") and
		(map(.count) | unique | length == 1)'
	within 1 "$(json '.counts[0].count')" "$LOADS"
	json '.warnings | all(test("erratum") | not)'
}

@test "an event that only counter 2 can count gets it, though it was typed last" {
	measure 0 l1_hit:u,l1_miss:u,l2_hit:u,l1d_pend_miss.pending:u "loads miss $LOADS"
	# The emulator adds one for each miss, and nothing on any other counter.
	within 1 "$(total l1d_pend_miss.pending:u)" "$LOADS"
	within 5 "$(total l2_hit:u)" "$LOADS"
}

@test "two filters take both slots, and their registers are put back" {
	run -0 --separate-stderr guest 'pmcctl start read_l3_miss offcore_rsp=0x10002
		for msr in 0x186 0x187 0x1a6 0x1a7; do rdmsr -p 1 $msr; done
		pmcctl stop >/dev/null; rdmsr -p 1 0x1a6; rdmsr -p 1 0x1a7'
	[ "${lines[*]}" = '4301b7 4301bb 3fffc00001 10002 0 0' ]
	[[ $stderr == *"demand RFOs, any response"* ]]
}

@test "a third filter takes another pass, where start refuses" {
	local events=read_l3_hit:u,rfo_l3_miss:u,read_l3_miss:u

	run -0 guest "pmcctl stat --dry-run -e $events -- true"
	[[ $output == *"pass 2 of 2"*"0x4101b7"*"filter 0x3fffc00001 in MSR 0x1a6"* ]]
	run -2 guest "pmcctl start $events"
	[[ $output == *"pmcctl stat "*"-a -e $events" ]]
	measure 0 $events "loads chase $LOADS $((16 << 20))"
	within 5 "$(total read_l3_miss:u)" "$LOADS"
}

@test "list describes this machine, without root" {
	run -0 --separate-stderr guest "$NOBODY pmcctl list --json l3_miss"
	json '.[0] | .config == "0x20d1" and .counters == [0, 1, 2, 3]'
}

@test "a code that is not listed is counted, with a warning in the record" {
	measure 0 0x01:0xd1 true
	json '.warnings | any(test("looks swapped"))'
}
