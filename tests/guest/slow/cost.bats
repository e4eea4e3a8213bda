#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The table of docs/cost.md, whose limits are for this one kernel.
# shellcheck disable=SC2154

load ../lib/helpers

teardown() {
	guest_halt
}

@test "no row of the cost table is over its limit" {
	guest_boot --kernel 6.1
	GUEST_TIMEOUT=900 run -0 guest tests/benchmarks/cost
	printf '# %s\n' "${lines[@]}" >&3
}
