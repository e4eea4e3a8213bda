#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The check, the experiments and --no-prefetch on the default machine, whose caches hold 32 KiB,
# 256 KiB and 2 MiB. Expected counts follow from each pattern, not from the tool's own verdict.

load lib/helpers
load lib/known

setup_file() {
	guest_boot
}

teardown_file() {
	guest_halt
}

@test "check passes, and covers every counter and every event of cache" {
	measure 0 'pmcctl cache --stores -o - -a --duration 0.01'
	events=$(get '[.counts[].role] | unique | .[]')
	measure 0 'pmcctl check --duration 0'
	is .check.verdict pass
	is .emulated true
	is '.check.cpus[0].cache_bytes | join(" ")' '32768 262144 2097152'
	for what in $events counter\ {0..3} fixed\ counter\ {0..2}; do
		[[ ,$(having pass), == *",$what,"* ]]
	done
	[[ $events == *rfo_l3_miss* ]]
	is '[.check.rows[] | select(.verdict != "pass")] | length' 0
	[ "$(prefetch_msrs)" = '0 0' ]
}

@test "check prints expected against seen, with the reason for each tolerance" {
	run -0 guest 'pmcctl check --duration 0 -C 0'
	[[ $output == *emulated* && $output == *'CPU 0: L1 32 KiB'* ]]
	grep -E '^ +l3_miss +chase-memory +4,096 +[0-9,]+-[0-9,]+ +served +4,[01].* pass$' <<<"$output"
	[[ $output == *'served: 85% to 105%'* && ${lines[-1]} == 'Verdict: pass.'* ]]
}

@test "sweep: the level changes at the cache sizes" {
	measure 0 'pmcctl bench sweep'
	for row in '4 KiB:l1' '8 KiB:l1' '64 KiB:l2' '128 KiB:l2' '1 MiB:l3' '8 MiB:l3_miss'; do
		event=${row#*:}
		[[ $event == *miss ]] || event+=_hit
		within 10 "$(count "${row%:*}" "$event")" "$(count "${row%:*}" all_loads)"
	done
	is '.bench[0].tests | map(.verdict) | join(" ")' 'as_predicted as_predicted as_predicted'
}

@test "width: the misses stay, and misses per load change 32-fold" {
	measure 0 'pmcctl bench width --no-prefetch'
	for width in 1 2 4 8 16 32; do
		within 1 "$(count $width-byte all_loads)" $((4096 * 64 / width))
		within 2 "$(count $width-byte l1_miss)" 4096
	done
	within 3 "$(get '.bench[0].tests[2].measured')" 32
	is '.bench[0] | "\(.verdict) \(.prefetchers)"' 'as_predicted false'
}

@test "compulsory: 1% in L1 beside 100% or 50% in L2" {
	measure 0 'pmcctl bench compulsory'
	within 15 "$(metric flushed l1_miss_rate)" 0.01
	between 0.9 "$(metric flushed l2_miss_rate)" 1
	between 0.9 "$(metric flushed l3_miss_rate)" 1
	within 15 "$(metric 'half left in L2' l1_miss_rate)" 0.01
	within 15 "$(metric 'half left in L2' l2_miss_rate)" 0.5
	is '.bench[0].verdict' as_predicted
}

@test "fill-buffer: one miss and three fill-buffer hits for each line" {
	measure 0 'pmcctl bench fill-buffer'
	within 2 "$(count 'four words' l1_miss)" 4096
	within 2 "$(count 'four words' fb_hit)" $((3 * 4096))
	between 0 "$(count 'one word' fb_hit)" 40
	is '.bench[0].verdict' as_predicted
}

@test "stores: each estimate sees the stores, and only the LLC event sees both" {
	measure 0 'pmcctl bench stores'
	for event in l1_fills l2_all_rfo l2_trans_rfo rfo_l3_miss llc_misses; do
		within 2 "$(count stores $event)" 4096
	done
	for event in l1_miss read_l3_miss llc_misses; do
		within 2 "$(count loads $event)" 4096
	done
	between 0 "$(count stores l1_miss)" 40
	between 0 "$(count loads rfo_l3_miss)" 40
	is '.bench[0].verdict' as_predicted
}

@test "odd-loads: the load totals, and a sentence for each kind" {
	measure 0 'pmcctl bench odd-loads'
	for kind in plain forwarded split locked; do
		within 1 "$(count $kind all_loads)" 20000
	done
	is '.bench[0].rows | map(.name) | join(" ")' 'plain forwarded split prefetch locked rdrand'
	[[ $(get '.bench[0].findings[]') == *'split: each counts as 1.00 loads'*'only real'* ]]
}

@test "remote: on one node it says so and uses another core" {
	measure 0 'pmcctl bench remote'
	within 1 "$(count read all_loads)" 100000
	[[ $(get '.bench[0].setting[0]') == *'one NUMA node'*'another core: CPU 0'* ]]
	is '.bench[0].prefetchers' false
	run -1 guest 'taskset -c 1 pmcctl bench remote'
	[[ $output == *'needs a second core'* ]]
}

@test "overhead: a kernel window, a longer user window, and the whole" {
	measure 0 'pmcctl bench overhead'
	between 1 "$(count 'kernel, window' cycles)" "$(count 'user, window' cycles)"
	between "$(count 'user, window' cycles)" "$(count 'user, whole' cycles)" 500
	# The whole reads the counters twice and the window once, and neither needs a system call.
	between $((2 * $(count 'kernel, window' cycles))) "$(count 'kernel, whole' cycles)" \
		"$(count 'user, whole' cycles)"
	is '.bench[0].verdict' as_predicted
}

@test "a scan fills lines without load misses, unless the prefetchers are off" {
	measure 0 'pmcctl bench prefetch'
	within 3 "$(count ascending l1_fills)" 65536
	between 0 "$(count ascending l1_miss)" 6553
	within 3 "$(count random l1_miss)" 65536
	is '"\(.machine.prefetchers) \(.bench[0].verdict)"' 'true as_predicted'
	measure 0 'pmcctl bench prefetch --no-prefetch'
	within 3 "$(count ascending l1_fills)" 65536
	within 3 "$(count ascending l1_miss)" 65536
	is '"\(.machine.prefetchers) \(.bench[0].verdict)"' 'false as_predicted'
}

@test "--no-prefetch is undone by stop, and by kill -9" {
	check_prefetch_restored 2
}

@test "an experiment prints its three parts, CSV and a figure" {
	run -0 guest 'pmcctl bench fill-buffer --plot /tmp/figure.svg && cat /tmp/figure.svg'
	[[ $output == *emulated*Prediction:*Measurement:*'What it shows:'*'<svg'*'four words'* ]]
	run -0 --separate-stderr guest 'pmcctl bench fill-buffer --csv'
	[[ ${lines[0]} == scope,name,cpu,core_type,event,count,status,* ]]
	grep -E '^bench,fill-buffer/four words,1,,fb_hit,12[0-9]{3},counted,true,' <<<"$output"
}
