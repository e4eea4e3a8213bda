#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Passes that take turns within one run.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/counting
load ../lib/owners

# One in each turn.
THREE='--per-pass 1 -e l1_hit:u,l1_miss:u,all_loads:u'
# More than Haswell's four counters.
SIX='l1_hit:u l1_miss:u l2_hit:u l2_miss:u l3_hit:u all_loads:u'

setup_file() {
	boot_with_applications
}

teardown_file() {
	guest_halt
}

teardown() {
	end_any_session
}

count() {
	json ".counts[] | select(.event == \"$1\") | ${2-.count}"
}

@test "a multiplexed cache of a steady workload has the rates of separate passes, from one run" {
	work="sh -c 'echo >>/tmp/runs; exec loads chase $((12 * N)) 1048576'"
	run -0 --separate-stderr guest "pmcctl cache --json -o - --all-user --warmup 1 -- $work"
	separate=$output
	run -0 --separate-stderr guest "rm /tmp/runs; pmcctl cache --json -o - --all-user --multiplex -- $work"
	[ "$(guest 'wc -l </tmp/runs')" = 1 ]
	json '.multiplexed and .passes >= 3 and all(.counts[]; .status == "estimated" and .share < 0.6)'
	json '.same_work.role != "instructions"'
	for rate in l1_miss_rate l2_miss_rate l1_mpki l2_mpki; do
		within 2 "$(json ".metrics.$rate")" "$(jq ".metrics.$rate" <<<"$separate")"
	done
	within 2 "$(json '.counts[] | select(.role == "l1_miss").count')" $((12 * N))
	"$TOP/build/bin/pmcctl" report --json - <<<"$output" | jq -e --argjson saved "$output" '.[0] == $saved'
}

@test "calls that last many turns, and sleep and move, are estimated and none is dropped" {
	stat_json "--multiplex $THREE -- loads -m -r 3 miss $((2 * N))"
	[ "$(region work '"\(.calls) \(.dropped)"')" = '3 0' ]
	within 2 "$(region work '.counts[1].sum')" $((6 * N))
	within 2 "$(region work '.counts[2].sum')" $((6 * N))
	region work 'all(.counts[]; .status == "estimated" and .calls == 3 and .min == null)'
	stat_json "--multiplex --per-pass 1 -e all_loads,l1_hit --probe pmc_test_probed -- \
		sh -c '$(scenario probed 400 20000)'"
	[ "$(part target .calls pmc_test_probed)" = 400 ]
	# The interrupts of the turns land in the calls.
	between $((8 * N)) "$(part target '.counts[0].sum' pmc_test_probed)" $((8 * N + N / 3))
}

@test "each owner is scaled by its own share, and the parts add up" {
	stat_json "--multiplex $THREE --by comm -- sh -c 'cp \$(command -v loads) /tmp/misser
		/tmp/misser miss $((4 * N)) & loads hit $((8 * N)); wait'"
	within 2 "$(part misser '.counts[1].count')" $((4 * N))
	within 2 "$(part loads '.counts[0].count')" $((8 * N))
	parts_add_up
}

@test "start, top and -I take turns too, and the registers are as they were" {
	before=$(guest registers)
	counting "--multiplex -C 1 $SIX" "taskset -c 1 loads miss $((6 * N))"
	within 3 "$(count l1_miss:u)" $((6 * N))
	within 3 "$(count all_loads:u)" $((6 * N))
	between 0.3 "$(count all_loads:u .share)" 0.7
	[ "$(guest registers)" = "$before" ]
	stat_json "--multiplex $THREE -I 300 -- loads miss $((8 * N))"
	within 5 "$(count l1_miss:u '.intervals | add')" $((8 * N))
	run -0 guest "pmcctl top --multiplex --duration 0.5 -e ${SIX// /,}"
	[[ $output == *all_loads:u*'~'* ]]
}

@test "a filter takes turns with its event" {
	events=LLC-loads:u,LLC-load-misses:u,LLC-stores:u,LLC-store-misses:u
	stat_json "-e $events -- loads chase $((6 * N)) 1048576"
	separate=$(count LLC-loads:u)
	stat_json "--multiplex -e $events -- loads chase $((6 * N)) 1048576"
	within 3 "$(count LLC-loads:u)" "$separate"
	between 0 "$(count LLC-stores:u)" $((N / 5))
}

@test "what cannot be estimated is refused" {
	refused 2 'cannot go with --histogram' '' "pmcctl stat --multiplex --histogram $THREE true"
	refused 2 'leaves out a mode' "list 'instructions'" \
		'pmcctl stat --multiplex --per-pass 1 -e instructions:u,l1_hit,l1_miss true'
}

@test "on a hybrid CPU each core type is scaled by itself" {
	boot_with_applications --cpu alderlake
	stat_json "--multiplex --per-pass 1 -e all_loads:u,l1_hit:u -- loads -m -r 1 hit $((8 * N))"
	within 2 "$(json '[.counts[] | select(.event == "all_loads:u").count] | add')" $((8 * N))
	within 2 "$(region work '[.counts[] | select(.event == "all_loads:u").sum] | add')" $((8 * N))
	[ "$(region work .calls)" = 1 ]
}
