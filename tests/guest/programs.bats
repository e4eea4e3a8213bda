#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Regions in user programs: who gets rdpmc, and what can happen to a program meanwhile.
# shellcheck disable=SC2016,SC2154

load lib/helpers
load lib/counting
load lib/module
load lib/programs

LOADS="-e $ALL_LOADS:u"

setup_file() {
	guest_boot
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

teardown() {
	end_programs
	guest "echo 1 >$RDPMC; pmcctl load; chmod 600 /dev/pmcctl"
}

@test "the markers are few beside 100 loads that miss, and evict next to nothing" {
	local means=()

	measured 0 "-e $L1_HIT,$L1_MISS taskset -c 1 loads -r 20 miss 100"
	# The least calls are those that met no interrupt.
	if on_zen; then
		# Its accesses have the misses among them, and the markers' stores.
		between 0.85 "$(region work '.counts[1].min / .counts[0].min')" 1
	else
		between 0.9 "$(region work '.counts[1].min / (.counts[0].min + .counts[1].min)')" 1
	fi
	# What is evicted varies with a process's random addresses, so take the least of three.
	for _ in 1 2 3; do
		measured 0 "-e $L1_MISS taskset -c 1 lives resident"
		means+=("$(region walk '.counts[0].mean')")
	done
	between 0 "$(printf '%s\n' "${means[@]}" | sort -g | head -n 1)" 8
}

@test "a rate says so when over a tenth of it is the markers" {
	measured 0 "-e $L1_HIT:u,$L1_MISS:u loads -r 20 hit 10"
	between 0.2 "$(region work .overhead_shares.l1_miss_rate)" 0.5
	guest 'pmcctl report -v /tmp/record' | grep -E 'L1 .* [2-4][0-9]% overhead'
	measured 0 "-e $L1_HIT:u,$L1_MISS:u loads -r 20 hit 1000"
	region work '.overhead_shares | has("l1_miss_rate") | not'
}

@test "a call makes no system call, and those of a program that crashes are kept" {
	measured 0 "$LOADS taskset -c 1 lives mute"
	has_work 1001 rdpmc
	measured 139 "$LOADS lives crash"
	has_work 20 rdpmc
}

@test "a program that closes its descriptors loses no call, with rdpmc or without" {
	measured 0 "$LOADS lives daemon"
	has_work 25 rdpmc
	guest "echo 0 >$RDPMC"
	measured 0 "$LOADS lives daemon"
	has_work 25 ioctl
	guest 'pmcctl report -v /tmp/record' | grep 'Region work.*read by system call'
}

@test "no call is lost or doubled by a signal handler that has a region" {
	measured 0 "$LOADS lives signals"
	read -r calls handled < <(guest cat /tmp/out)
	[ "$(region walk '"\(.calls) \(.dropped)"')" = "$calls 0" ]
	[ "$(region handler '"\(.calls) \(.dropped) \(.read_by)"')" = "$handled 0 both" ]
	between 100 "$(region handler '.counts[0].min')" 110
	between 100 "$(region handler '.counts[0].max')" 200
}

@test "a call around a fork counts in the parent, is dropped in the child, and the child counts on" {
	measured 0 "$LOADS lives forks"
	has_work 41 rdpmc 3
}

@test "a running server is counted by start and by -p, though it is older than the module" {
	guest 'pmcctl unload'
	serve
	guest 'pmcctl load && pmcctl unload'
	counting "$ALL_LOADS:u" "$(ask 7) >&2"
	has_work 7 rdpmc
	run -143 --separate-stderr guest "pmcctl stat --json $LOADS -p \$(</tmp/server) & $UNTIL_COUNTING
		$(ask 9) >&2; kill -TERM \$!; wait \$!"
	has_work 9 rdpmc
}

@test "only a measured process has rdpmc, and it lets go of that and the module at its next call" {
	serve
	[ "$(guest "$(ask 1)")" = denied ]
	[ "$(guest "pmcctl stat -o /dev/null sh -c '$(ask 1)'")" = denied ]
	guest "pmcctl start $ALL_LOADS:u"
	[ "$(guest "$(ask 0)")" = denied ]
	[ "$(guest "$(ask 1)")" = granted ]
	[ "$(guest "cat $RDPMC")" = 1 ]
	guest 'pmcctl stop'
	run -1 guest 'pmcctl unload'
	[[ $output == *'lives (process'* ]]
	guest "$(ask 1) && pmcctl unload"
	# A CPU forgets a grant when it next loads another address space.
	[ "$(guest "taskset -c 0 true; taskset -c 1 true; $(ask 0)")" = denied ]
}

@test "a server needs access to the device, and one that shut itself in is left alone" {
	serve "$NOBODY"
	counting "$ALL_LOADS:u" "$(ask 3) >&2"
	json '.regions == []'
	guest 'chmod 666 /dev/pmcctl'
	counting "$ALL_LOADS:u" "$(ask 3) >&2"
	has_work 3 rdpmc
	end_programs
	serve '' sandboxed
	counting "$ALL_LOADS:u" "$(ask 3) >&2"
	json '.regions == []'
}

@test "a reset loses no call, and starts the range again" {
	serve
	guest "pmcctl start $ALL_LOADS:u && $(ask 5) && loads -r 1 hit 50000"
	run -0 --separate-stderr guest 'pmcctl read --reset --json'
	region work '.calls == 6 and .counts[0].max > 50000'
	run -0 --separate-stderr guest "$(ask 3) >&2; pmcctl stop --json"
	has_work 3 rdpmc
	between 1000 "$(region work '.counts[0].max')" 1100
}

@test "a program that overwrites its area spoils nothing else" {
	measured 0 "$LOADS sh -c 'lives scribble && loads -r 5 hit 1000'"
	between 5000 "$(json '.counts[0].count')" 1e9
	between 5 "$(region work .calls)" 6
}

@test "a program in a memory cgroup is counted, and so is one that may lock too little" {
	guest 'mkdir -p /tmp/cg && mount -t cgroup2 none /tmp/cg && echo +memory >/tmp/cg/cgroup.subtree_control
		mkdir /tmp/cg/job'
	measured 0 "$LOADS sh -c 'echo \$\$ >/tmp/cg/job/cgroup.procs && exec lives daemon'"
	has_work 25 rdpmc
	measured 0 "$LOADS $NOBODY lives locked"
	has_work 20 ioctl
}

@test "a beacon of any size does not hold a session up" {
	serve '' beacon
	GUEST_TIMEOUT=30 counting "$ALL_LOADS:u" "$(ask 3) >&2"
	has_work 3 rdpmc
}

@test "a call that began in an earlier session is dropped" {
	serve
	guest "pmcctl start $ALL_LOADS:u && $(ask begin) && pmcctl stop"
	counting "$ALL_LOADS:u" "$(ask end) >&2; $(ask 2) >&2"
	has_work 2 rdpmc 1
}
