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
