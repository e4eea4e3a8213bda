#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# kill -9 between any two of a command's requests leaves a whole session, or none.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/counting

N=1000000

setup_file() {
	guest_boot
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

setup() {
	before=$(guest registers)
}

# killed_at N COMMAND: kills it as it makes its Nth request, or else as it exits, and then fails.
killed_at() {
	guest "strace -o /tmp/calls -e trace=ioctl,exit_group -e inject=ioctl:signal=KILL:when=$1 \
		-e inject=exit_group:signal=KILL $2" &>/dev/null || true
	run -0 guest 'tail -n 2 /tmp/calls'
	[[ ${lines[1]} == *'killed by SIGKILL'* ]] || exit
	[[ ${lines[0]} == ioctl* ]]
}

# Prints true or false.
is_live() {
	run -0 --separate-stderr guest 'pmcctl info --json'
	json 'any(.obstacles[]; .id == "session") | tostring'
}

as_found() {
	diff <(echo "$before") <(guest "$UNTIL_WATCHDOG; registers")
}

@test "start leaves no session, or one that counts and stops" {
	outcomes=
	for ((n = 1, more = 1; more; n++)); do
		killed_at $n 'pmcctl start --no-prefetch --probe vfs_read l1_hit:u' || more=0
		if [ "$(is_live)" = true ]; then
			run -0 --separate-stderr guest "loads hit $N; pmcctl stop --json"
			between $N "$(json '.counts[0].count')" 1e9
			outcomes+=S
		else
			outcomes+=-
		fi
		as_found
	done
	# At least before the open, the pass and the detach there is none.
	[[ $outcomes =~ ^-{3,}S+$ ]]
}

@test "stop leaves the session running, or its totals to read" {
	outcomes=
	for ((n = 1, more = 1; more; n++)); do
		guest "pmcctl start l1_hit:u && loads hit $((100 * N))"
		killed_at $n 'pmcctl stop' || more=0
		if [ "$(is_live)" = true ]; then
			guest 'pmcctl stop'
			outcomes+=S
		else
			outcomes+=-
		fi
		run -0 --separate-stderr guest 'pmcctl read --json'
		between $((100 * N)) "$(json '.counts[0].count')" $((150 * N))
		as_found
	done
	[[ $outcomes =~ ^S+-+$ ]]
}

@test "stat leaves no session, in any of its passes" {
	for ((n = 1, more = 1; more; n++)); do
		killed_at $n 'pmcctl stat --no-prefetch --per-pass 1 -e l1_hit,l1_miss true' || more=0
		as_found
		[ "$(is_live)" = false ]
	done
	# An open, and twice a pass and a read.
	((n > 5))
	guest 'pmcctl unload'
}
