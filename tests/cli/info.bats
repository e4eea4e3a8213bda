#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# pmcctl info on whatever machine this is. Its obstacles are tested in a guest.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
}

cpuinfo() {
	sed -n "s/^$1\s*: //p;/^$/q" /proc/cpuinfo
}

@test "info agrees with the kernel about this machine" {
	run -0 pmcctl info --json
	[ "$(jq -r .cpu.vendor <<<"$output")" = "$(cpuinfo vendor_id)" ]
	[ "$(jq .cpu.family <<<"$output")" = "$(cpuinfo 'cpu family')" ]
	[ "$(jq .cpu.model <<<"$output")" = "$(cpuinfo model)" ]
	[ "$(jq .cpu.online <<<"$output")" = "$(getconf _NPROCESSORS_ONLN)" ]
	[ "$(jq -r .kernel.release <<<"$output")" = "$(uname -r)" ]
}

@test "info's table and CSV have every obstacle of its JSON, each with a fix" {
	table=$(pmcctl info)
	csv=$(pmcctl info --csv)
	[[ $csv == $'key,value\n'* ]]
	grep -Fx "kernel.release,$(uname -r)" <<<"$csv"
	while IFS=$'\t' read -r id cause fix; do
		[ -n "$fix" ]
		[[ $table == *"$cause"*"$fix"* && $csv == *".id,$id"* ]]
	done < <(pmcctl info --json | jq -r '.obstacles[] | [.id, .cause, .fix] | @tsv')
}

@test "info refuses what it does not take" {
	run -2 pmcctl info --json --csv
	run -2 pmcctl info extra
}

@test "info fails if it cannot write" {
	run -1 bash -c 'pmcctl info >/dev/full'
	[[ $output == *'No space left'* ]]
}
