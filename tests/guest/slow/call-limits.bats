#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The details of calls with missing ends, interrupts, threads, resets and full buffers.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/counting
load ../lib/module
load ../lib/programs
load ../lib/calls

setup_file() {
	guest_boot
	guest 'modprobe pmcctl && insmod $PMCCTL_MODULES/pmcctl_test.ko'
}

teardown_file() {
	guest_halt
}

teardown() {
	guest "pmcctl stop >/dev/null 2>&1; echo 1 >$RDPMC"
}

@test "a call that has no end is in no path, and its counts stay with the call around it" {
	for way in kernel rdpmc; do check_missing_ends $way; done
}

@test "recursion has a path for each depth, and beyond 64 no self count is made up" {
	for way in kernel rdpmc; do
		pattern $way '--tree -e all_loads' recursion 1 3
		[ "$(paths)" = 'middle 1, middle;middle 1, middle;middle;middle 1' ]
		within 10 "$(region middle '.counts[0].self')" 60000
		pattern $way '--tree -e all_loads' recursion 1 66
		[ "$(json '.paths | length') $(region middle '"\(.calls) \(.counts[0].self)"')" = '64 66 null' ]
		[[ $(json .warnings) == *'middle has no self counts'* ]]
	done
}

@test "interrupts start paths of their own, while probes and older drivers nest" {
	local n=1000000

	counting '--tree --probe pmc_test_probed all_loads' "$(scenario interrupted 1 $n)
		$(scenario around-both 1 400000); $(scenario old-levels 1 $n); $(scenario nmi 1 10)"
	[ "$(paths)" = 'hardirq 1, interrupted 1, outer 1, outer;inner 5, outer;pmc_test_probed 5, top 1, top;middle 1, top;middle;bottom 1' ]
	within 2 "$(self_of interrupted)" $n
	within 2 "$(self_of 'outer;pmc_test_probed')" $((2 * n))
	within 2 "$(self_of 'top;middle')" $((3 * n))
}

@test "a program's self count leaves out the kernel's regions inside it" {
	for way in rdpmc ioctl; do
		MODES='' pattern $way '--tree --folded /tmp/folded -e all_loads' around-kernel 1 1000000
		between 1000000 "$(self_of top)" 1500000
		within 2 "$(guest "sed -n 's/^process //p' /tmp/folded")" 3000000
	done
}

@test "cache keeps a probe's histogram, self counts and rows through its passes, and draws them" {
	local loads='.counts[] | select(.event == "all_loads")'

	run -0 --separate-stderr guest "pmcctl cache --json -o /tmp/record --probe pmc_test_probed \
		--histogram --tree --calls /tmp/calls.csv -- sh -c '$(scenario around-both 2 20000)'
		cat /tmp/record"
	within 7 "$(region pmc_test_probed "$loads | .p50 - .overhead")" 20000
	within 10 "$(region pmc_test_probed "$loads | .self")" 200000
	[ "$(guest grep -c ^probe,pmc_test_probed, /tmp/calls.csv)" = $((10 * $(json .passes))) ]
	guest 'for kind in histogram tree; do
		pmcctl report --$kind --plot /tmp/$kind.svg /tmp/record >/dev/null &&
			grep -q pmc_test_probed /tmp/$kind.svg || exit; done'
}

@test "a full buffer says how many calls are missing, and that room is then enough" {
	for way in kernel rdpmc; do
		PIN='taskset -c 1' pattern $way '--calls /tmp/calls.csv --max-rows 300 -e all_loads' sizes 1 10
		[ "$(guest 'wc -l </tmp/calls.csv') $(region sized .calls)" = '301 1000' ]
		[[ $(json .warnings) == *'700 calls are missing'*'--max-rows 1000 '* ]]
	done
}

@test "details add up over threads and runs, and start again at a reset" {
	pattern rdpmc '-r 2 --histogram --tree --calls /tmp/calls.csv -e all_loads' threads 1 100
	[ "$(paths) $(region sized '[.counts[0].histogram[][2]] | add')" = 'sized 3000 6000' ]
	[ "$(guest 'cut -d, -f6 /tmp/calls.csv | sort | uniq -c | grep -c " 1000 "')" = 6 ]
	counting '--histogram --tree --calls /tmp/calls.csv --max-rows 1500 all_loads' \
		"taskset -pc 1 \$\$ >&2; $(scenario sizes 1 10); patterns sizes 1 10 >&2; pmcctl read --reset >&2
		$(scenario sizes 1 10); patterns sizes 1 10 >&2; mv /tmp/calls.csv /tmp/first.csv"
	json '[.regions[] | .calls, ([.counts[0].histogram[][2]] | add)] + [.paths[].calls] | unique == [1000]'
	[ "$(guest 'cat /tmp/first.csv /tmp/calls.csv | grep -c ,sized,')" = 4000 ]
}

@test "the intervals of a region add up to its total" {
	pattern rdpmc '-I 100 -e all_loads' naps 8 1000
	region top '.counts[0] | (.interval_calls | length > 2 and add == 8) and (.intervals | add) == .sum'
}

@test "stop writes the files that start named, and a wrong --sort leaves the session running" {
	run -2 --separate-stderr guest "cd /tmp; rm -f named.csv; pmcctl start --calls named.csv all_loads
		$(scenario process 3 10); cd /; pmcctl stop --sort no_such_key"
	[[ $stderr == *no_such_key* ]]
	guest 'pmcctl stop --sort calls --top 1' | grep -E '^ *(pmcctl_test.)?process .* 3 '
	[ "$(guest grep -c ,process, /tmp/named.csv)" = 3 ]
}

@test "more memory than the machine can spare is refused, with the figure" {
	# Two CPUs and programs, twice over, with 2^24 rows of 40 bytes.
	refused 1 'need 3841 MiB, and the machine can spare' --max-rows \
		'pmcctl start --calls /tmp/calls.csv --max-rows 16777216 all_loads'
}
