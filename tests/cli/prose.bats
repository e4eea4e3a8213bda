#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What `pmcctl report` makes of a sentence that starts as a row of perf stat does.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	sample=$BATS_TEST_DIRNAME/data/import/same-perf.txt
}

counts() {
	pmcctl report --json - | jq -c 'map(.counts | map(.count))'
}

@test "a sentence is no row, alone or before, among or after real ones" {
	whole=$(counts <"$sample")
	for sentence in '12 cache-misses avoided' '      12 cache-misses avoided' \
		'12  cache-misses avoided' '1,200 LLC-load-misses were saved (25.00%)' \
		'12 cache-misses (avoided by prefetching)' '12 cache-misses (3 of them cold)' \
		'12 cache-misses [see the log]' '12 cache-misses in run # 3' '12 cache-misses 3 times' \
		'12 cache-misses - fewer than before' '12 cache-misses -> 8 after tiling' \
		'worker-1 12 cache-misses avoided' '12 ms task-clock wasted' '1.5 cache-misses per call' \
		'12 cache-misses évités' '12 mem_load_retired.l1_hit "avoided"' '12 cycles saved' \
		'12 passes done (50.00%)'; do
		echo "$sentence"
		run -1 pmcctl report - <<<"$sentence"
		for place in 1i /l2_hit/i "\$a"; do
			[ "$(sed "$place\\$sentence" "$sample" | counts)" = "$whole" ]
		done
	done
}

@test "a sentence that might be a row is named" {
	run -0 pmcctl report - <<<$'5 branch-misses\n12 cache-misses avoided'
	[[ $output == *'line 2 seems to hold a count, but was not read'* ]]
	run -1 pmcctl report - <<<'12 cache-misses avoided'
	[[ $output == *'line 1: '*"'#' before any remark"* ]]
}

@test "a row keeps its count, with perf's columns squeezed or a remark set apart" {
	for tail in '' ' # 3.2 % of all cache refs' ' 3.2 % of all cache refs' ' 1.234 M/sec' \
		' (50.00%)' ' ( +- 0.5% )' ' [50.00%]' ' (scaled from 50.00%)' ' [cpu_core]' \
		' <-- too low?' ' // too low' '  too low' $'\ttoo low'; do
		echo "$tail"
		[ "$(counts <<<"12 cache-misses$tail")" = '[[12]]' ]
	done
	[ "$(counts <<<'12      cache-misses too low')" = '[[12]]' ]
	[ "$(counts <<<'1.000000000 12 cache-misses user.slice')" = '[[12]]' ]
}
