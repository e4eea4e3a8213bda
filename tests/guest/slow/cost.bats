#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The table of docs/cost.md.
# shellcheck disable=SC2154

load ../lib/helpers

teardown() {
	guest_halt
}

within_limits() {
	GUEST_TIMEOUT=900 run guest "tests/benchmarks/cost $1"
	printf '# %s\n' "${lines[@]}" >&3
	[[ $status == 0 && $output == *'User region'* ]]
}

@test "no row of the cost table is over its limit, on 6.1" {
	guest_boot --kernel 6.1
	within_limits
}

@test "no row of the cost table is over its limit, on 7.3" {
	guest_boot --kernel 7.3
	within_limits
}

# Linux turns every return in the kernel into a thunk on these, for pmcctl as for any other code.
@test "no row of the cost table is over its limit, on Zen 2 and Zen 4" {
	for cpu in zen2 zen4; do
		guest_boot --kernel 6.1 --cpu $cpu --append 'retbleed=off spec_rstack_overflow=off'
		within_limits
	done
}

@test "the cost grows with the events as the table says" {
	guest_boot --kernel 6.1 --cpu sapphirerapids
	within_limits by-events
}
