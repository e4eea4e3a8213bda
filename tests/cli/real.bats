#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Counts that people measured on real Intel machines and published. Only the figures are theirs.
# The expected values are worked out from them by the formulas of docs/analysis.md.
# shellcheck disable=SC2016 # jq expands its text

bats_require_minimum_version 1.5.0
load ../json

setup() {
	top=$BATS_TEST_DIRNAME/../..
	PATH=$top/build/bin:$PATH
}

# analyse SHARE [COUNT EVENT]...: as perf prints counts that ran for SHARE percent of the time.
analyse() {
	run -0 --separate-stderr pmcctl report --json - < <(printf "%18s      %s   ($1%%)\n" "${@:2}")
}

# skylake_x SHARE LOADS L1_HIT L1_MISS L2_HIT L2_MISS L3_HIT L3_MISS
skylake_x() {
	local m=mem_load_retired

	analyse "$1" "$2" mem_inst_retired.all_loads "$3" $m.l1_hit "$4" $m.l1_miss \
		"$5" $m.l2_hit "$6" $m.l2_miss "$7" $m.l3_hit "$8" $m.l3_miss
}

# rates L1 L2 L3: the miss rates, in millionths
rates() {
	json '.[0].metrics | [.l1_miss_rate, .l2_miss_rate, .l3_miss_rate] |
		map(if . then . * 1e6 | round else . end) | debug == '"[$1, $2, $3]"
}

# identity ID RESIDUAL VERDICT
identity() {
	json "[.[0].checks[] | select(.id == \"$1\") | .residual, .verdict] | debug == [$2, \"$3\"]"
}

# This and the next: a Core i9-7980XE, in README.md of github.com/michaeljclark/vecmap at 7706962.
@test "a tree's walk: scaled counts give estimated rates, and identities within 1% hold" {
	skylake_x 16.83 341,509,608 257,329,402 42,896,437 41,955,672 579,285 567,335 95
	rates 142881 13619 167
	identity l1_miss 361480 holds
	identity l2_miss 11855 inconclusive
	identity loads null not_checkable
	json '.[0] | (.estimated | index("l1_miss_rate")) and .untrustworthy == []'
	json '.[0].counts | map(.status) == [range(7) | "estimated"]'
}

@test "a sorted vector: more L3 misses than L2 misses are too few to blame the counters" {
	skylake_x 18.13 176,426,052 175,575,277 1,504,878 1,496,781 971 789 2,753
	rates 8498 648 777244
	identity l1_miss 7126 holds
	identity l2_miss -2571 inconclusive
}

# A Core i5-1135G7, in assignment1.md of github.com/Kuanch/linux-kernel-internals-2024 at 3e828a9.
@test "a list's sort, in groups of four digits: L1 has a rate, and the other levels none" {
	analyse 35.98 113,4894 mem_load_retired.l1_hit 1,0398,5941 mem_load_retired.l1_miss \
		1,0465,9441 mem_inst_retired.all_loads
	json '.[0].counts | map(.count) == [1134894, 103985941, 104659441]'
	rates 989204 null null
	identity l1_miss null not_checkable
}

# A hybrid, in main.profile of github.com/KargJonas/tiled-matmul at 5524ed1.
@test "a matrix product: core types that ran for 1% and for 89% of the time are not added up" {
	run -0 --separate-stderr pmcctl report --json - <<-'END'
		1.053.634 cpu_atom/LLC-loads/ (0,72%)
		0 cpu_atom/LLC-load-misses/ (0,83%)
		15.810.416 cpu_core/LLC-loads/ (88,72%)
		11.006.799 cpu_core/LLC-load-misses/ (88,79%)
	END
	json '.[0].counts | map([.core_type, .count]) | sort ==
		[["atom", 0], ["atom", 1053634], ["core", 11006799], ["core", 15810416]]'
	json '.[0].counts | map(.share * 1e4 | round) | sort == [72, 83, 8872, 8879]'
}

@test "a larger collection, where there is one, gives the expected rates and verdicts" {
	real=${PMCCTL_REFERENCE:-$top/../shared}/counts
	[ -r "$real/expected.tsv" ] || skip 'no $PMCCTL_REFERENCE'
	while IFS=$'\t' read -r -a row; do
		echo "${row[*]:0:11}"
		run -0 --separate-stderr pmcctl report --json "$real/${row[0]}"
		json --args '
			$ARGS.positional as $row | .[($row[1] | tonumber) - 1] as $record |
			def rate($key; $want): $record.metrics[$key] |
				if $want == "NA" then . == null
				else . * 100 - ($want | tonumber) | fabs < 0.0001 end;
			def check($id; $residual; $verdicts): [$record.checks[] | select(.id == $id) |
				(.verdict | IN($verdicts | split("|")[])) and
				.residual == (if $residual == "NA" then null else $residual | tonumber end)] |
				length > 0 and all;
			[rate("l1_miss_rate"; $row[2]), rate("l2_miss_rate"; $row[3]),
			 rate("l3_miss_rate"; $row[4]), check("loads"; $row[5]; $row[6]),
			 check("l1_miss"; $row[7]; $row[8]), check("l2_miss"; $row[9]; $row[10])] ==
			[true, true, true, true, true, true]' -- "${row[@]:0:11}"
		[ "$(json length)" = "$(grep -c "^${row[0]}" "$real/expected.tsv")" ]
	done < <(tail -n +2 "$real/expected.tsv")
}
