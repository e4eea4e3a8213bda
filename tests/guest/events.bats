#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Event names against a workload whose counts are known. slow/cores.bats has the other CPUs.

load lib/helpers
load lib/counting
load lib/cores

setup_file() {
	guest_boot
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

@test "names give known counts on Haswell" {
	known_counts 0
}

@test "a generic name that the core lacks is not measured, and the rest is counted" {
	measure 0 stalled-cycles-backend,dTLB-loads:u "loads hit $LOADS"
	json '.counts[0] | .count == null and (.note | test("no event for this name"))'
	within 5 "$(total dTLB-loads:u)" "$LOADS"
	run -0 guest 'pmcctl stat -x, -e L1-dcache-prefetches -- true'
	[[ ${lines[-1]} == '<not '*'>,,L1-dcache-prefetches,'* ]]
}
