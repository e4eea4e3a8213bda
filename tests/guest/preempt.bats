#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The known counts of region.bats again, in a kernel that can be preempted anywhere.
# shellcheck disable=SC2016

load lib/helpers
load lib/module
load lib/region

setup_file() {
	guest_boot --append preempt=full
	guest 'modprobe pmcctl && insmod $PMCCTL_MODULES/pmcctl_test.ko'
}

teardown_file() {
	guest_halt
}

setup() {
	run -0 guest 'dmesg; uname -v'
	[[ $output == *PREEMPT_DYNAMIC* || $output == *PREEMPT_RT* ]] ||
		skip "this kernel's preemption is fixed when it is built"
	[[ $output == *"Dynamic Preempt: full"* || $output == *PREEMPT_RT* ]]
}

teardown() {
	end_any_session
}

@test "preempt=full: regions count their loads in every context" {
	check_contexts
}

@test "preempt=full: a region that sleeps, is preempted or migrates counts its own task only" {
	check_switches
}

@test "preempt=full: a probed function counts its own loads" {
	check_probe
}
