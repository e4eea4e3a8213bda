#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the last release saves opens whole today, and today's output has all of its keys and columns.
# Each version runs the commands in "save", with its own module.

load release

N=100000

save_with_both() {
	guest "N=$N tests/release/save '$SAVED/old' '$OLD/build/bin/pmcctl' '$OLD_MODULES/pmcctl.ko' \
		'$OLD_MODULES/module/example/pmcctl_example.ko' $*"
	guest "N=$N tests/release/save '$SAVED/new' pmcctl \$PMCCTL_KO \
		\$PMCCTL_MODULES/pmcctl_example.ko $*"
}

setup_file() {
	need_release
	export SAVED=$OLD/saved
	rm -rf "$SAVED"
	guest_boot
	save_with_both
	guest_boot --cpu meteorlake
	save_with_both hybrid
	guest_halt
}

teardown_file() {
	guest_halt
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	RECORDS=("$SAVED"/old/records/*.json)
	[ "${#RECORDS[@]}" = "$(grep -c '^\s*record ' "$TOP/tests/release/save")" ]
}

# with TREE ARGUMENT...: runs that tree's tool. Status 3 is for a record with invalid counts.
with() {
	"$1/build/bin/pmcctl" "${@:2}" || (($? == 3))
}

# read_back TREE RECORD
read_back() {
	local output

	output=$(with "$1" report --json "$2") && json '.[0]'
}

# Every value but the analysis, which is worked out afresh, and may have been corrected. So is a
# mean over runs.
measurements() {
	jq -c 'walk(if type == "object" then del(.metrics, .metric_stats, .derived, .estimated,
			.untrustworthy, .checks, .same_work, .notes, .warnings) |
			if has("runs") then del(.mean) else . end else . end) |
		tostream | select(length == 2)' "$1"
}

# The release's CSV has its analysis after the 24th column.
csv_measurements() {
	tail -n +2 "$1" | cut -d, -f -24
}

# The keys of "info --csv", which are its rows.
info_keys() {
	cut -d, -f 1 "$1"
}

@test "the release's records hold what its workloads did" {
	output=$(read_back "$TOP" "$SAVED/old/records/repeats.json")
	json '.counts[1].runs | length == 3'
	within 1 "$(json '.regions[0].counts[1].sum')" $((2 * N))
	between 0.95 "$(json .metrics.l1_miss_rate)" 1
	output=$(read_back "$TOP" "$SAVED/old/records/cache.json")
	between 0.9 "$(json .metrics.served_l2)" 1.01
	output=$(read_back "$TOP" "$SAVED/old/records/intervals.json")
	json '.counts[0].intervals | length > 5'
	between $((2 * N)) "$(json '.counts[0].intervals | add')" $((3 * N))
	output=$(read_back "$TOP" "$SAVED/old/records/hybrid.json")
	json '[.regions[0].counts[].core_type] | unique == ["atom", "core"]'
	within 1 "$(json '[.regions[0].counts[] | select(.event == "l1_hit:u").sum] | add')" $((2 * N))
}

@test "every measured value and every key of a record comes back" {
	for record in "${RECORDS[@]}"; do
		read_back "$TOP" "$record" >back.json
		none_gone measurements "$record" back.json
		none_gone json_keys "$record" back.json
	done
}

@test "every warning comes back that was not the analysis's own" {
	for record in "${RECORDS[@]}"; do
		jq '.warnings = []' "$record" >silent.json
		read_back "$OLD" silent.json >analysed.json
		output=$(read_back "$TOP" "$record" | jq -s 'map(.warnings)' "$record" analysed.json -)
		json '.[0] - .[1] - .[2] == []'
	done
	grep -q -- --max-tasks "$SAVED/old/records/invalid.json"
}

# JSON would also carry along a key that is no longer understood. CSV cannot.
@test "a record gives the same rows of CSV, and is fit for a table, -x and compare" {
	for record in "${RECORDS[@]}"; do
		for option in --per-cpu --per-core; do
			with "$OLD" report --csv $option "$record" >old.csv
			with "$TOP" report --csv $option "$record" >new.csv
			none_gone csv_columns old.csv new.csv
			none_gone csv_measurements old.csv new.csv
		done
		table=$(with "$TOP" report --subtract-overhead "$record")
		[[ $table == *[Ee]mulated* ]]
		[[ $(with "$TOP" report -x, "$record") == *emulated* ]]
	done
	output=$(with "$TOP" compare --json "$SAVED"/{old,new}/records/repeats.json)
	between -0.01 "$(json 'first(.changes[] | select(.event == "l1_miss:u")).relative')" 0.01
}

@test "today's JSON has every key" {
	for file in "$SAVED"/old/*/*.json; do
		none_gone json_keys "$file" "$SAVED/new/${file#"$SAVED/old/"}"
	done
}

@test "today's CSV has every column in its place" {
	for file in "$SAVED"/old/other/*.csv; do
		none_gone csv_columns "$file" "$SAVED/new/other/${file##*/}"
	done
	none_gone info_keys "$SAVED"/{old,new}/other/info.csv
}
