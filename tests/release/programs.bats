#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What was built from the last release counts its known workload on today's module and library.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load release
load ../guest/lib/module

N=400000
# Both examples add up a matrix of 512 by 512 words, which is 32 times the L1.
WORDS=$((512 * 512))

# compile NAME TREE ARGUMENT...: one of the release's programs, with that tree's header and library.
compile() {
	local source

	source=$(find "$OLD"/{userspace/lib/example,tests/guest/programs} -name "$1.c")
	cc -O2 -D_GNU_SOURCE -pthread -I"$2/userspace/lib/include" "$source" -L"$2/build/lib" \
		-lpmcctl "${@:3}"
}

setup_file() {
	need_release
	"$TOP/scripts/vm" --build
	export WORK=$OLD/programs
	rm -rf "$WORK"
	mkdir -p "$WORK"/{shared,rebuilt}
	ln -s "$OLD/build/guest/bin" "$WORK/static"
	for name in loads own-session regions; do
		compile $name "$OLD" -o "$WORK/shared/$name"
		compile $name "$TOP" -o "$WORK/rebuilt/$name"
	done
	cp -r "$OLD/module/example" "$WORK/driver"
	"$TOP/scripts/vm" --kbuild "$WORK/driver"
	guest_boot
	guest "insmod \$PMCCTL_KO && ln -s '$OLD/build/bin/pmcctl' /usr/bin/old &&
		ln -s '$WORK' /programs"
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'pmcctl stop; rmmod pmcctl_example; true' &>/dev/null
}

# today TEXT: runs it with today's library. The release's tool is "old".
today() {
	run -0 --separate-stderr guest "set -e; export LD_LIBRARY_PATH='$TOP/build/lib'; $1"
}

# has_matrix SOURCE CALLS PERCENT: with loads and L1 misses, of which a call may have PERCENT too
# many. Along a row, there are 16 words in each line.
has_matrix() {
	local most=$((WORDS * (100 + $3) / 100))

	for name in by_rows by_columns; do
		[ "$(region $name '"\(.source) \(.calls) \(.dropped)"')" = "$1 $2 0" ]
		between $WORDS "$(region $name '.counts[0].min')" $most
		between $(($2 * WORDS)) "$(region $name '.counts[0].sum')" $(($2 * most))
	done
	between 0 "$(region by_rows '.counts[1].min')" $((most / 16))
	between $((WORDS * 99 / 100)) "$(region by_columns '.counts[1].min')" $most
}

@test "the tool starts, reads, resets and stops, and shares a session with today's" {
	for tools in 'old old' 'old pmcctl' 'pmcctl old'; do
		today "taskset -pc 0 \$\$ >&2; ${tools% *} start -C 1 0xd1:0x01:u 0xd1:0x08:u >&2
			taskset -c 1 loads miss $((5 * N)); ${tools#* } read --reset --json
			taskset -c 1 loads hit $((10 * N)); ${tools#* } stop --json"
		output=$(jq -s . <<<"$output")
		within 2 "$(json '.[0].counts[1].count')" $((5 * N))
		within 5 "$(json '.[1].counts[0].count')" $((10 * N))
		between 0 "$(json '.[1].counts[1].count')" $((N / 10))
	done
}

@test "the tool counts a command's threads and children, in repeats and passes" {
	today "old stat --json -o - -r 2 --per-pass 1 -e l1_hit:u,l1_miss:u,instructions:u \
		loads -f 2 -t 2 -m hit $N"
	json '.passes == 2 and .runs == 2'
	within 1 "$(json '.counts[0].count')" $((4 * N))
	between 0 "$(json '.counts[1].count')" $((N / 10))
	within 1 "$(json '.counts[2].count')" $((12 * N))
}

@test "the tool puts a chase at its level, and its check passes" {
	today "taskset -c 1 old cache --all-user --json -o - loads chase $N $((128 << 10))"
	between 0.95 "$(json .metrics.served_l2)" 1.01
	json '.untrustworthy == []'
	today 'old check --duration 0 -C 1 --json'
	json '.check.verdict == "pass"'
}

@test "the tool probes a function" {
	today "insmod \$PMCCTL_MODULES/pmcctl_test.ko
		old stat --json -o - --probe pmc_test_probed -e all_loads \
			sh -c '$(scenario probed 3 $((5 * N)))'; rmmod pmcctl_test"
	[ "$(region pmc_test_probed '"\(.source) \(.calls)"')" = 'probe 3' ]
	within 1 "$(region pmc_test_probed '.counts[0].min')" $((5 * N))
}

@test "the tool knows the module, and what holds it" {
	today 'pmcctl start cycles >&2; old info --json'
	json '.module.loaded and .session.state == "live" and [.obstacles[].id] == ["session"]'
	run -1 guest old start cycles
	[[ $output == *'already running'* ]]
	today 'old stop; old unload; test ! -e /dev/pmcctl; old load; test -c /dev/pmcctl'
}

@test "the shared programs load today's library, and the static ones none" {
	today 'ldd /programs/shared/loads'
	[[ $output == *"libpmcctl.so.1 => $TOP/build/lib/"* ]]
	run -1 guest ldd /programs/static/loads
}

@test "regions count under either tool: static, shared, and rebuilt from the release's source" {
	for tool in old pmcctl; do
		for kind in static shared rebuilt; do
			echo "$tool, $kind"
			today "$tool stat --json -o - -e all_loads:u,instructions:u \
				/programs/$kind/loads -t 2 -r 3 hit $N"
			[ "$(region work '"\(.source) \(.calls) \(.dropped)"')" = 'user 6 0' ]
			within 0.1 "$(region work '.counts[0].sum')" $((6 * N))
			within 0.1 "$(region work '.counts[1].max')" $((3 * N))
			json '.regions[0].counts[1].overhead > 0'
		done
		today "$tool stat --json -o - -e all_loads:u,l1_miss:u \
			sh -c '/programs/shared/regions >/dev/null'"
		has_matrix user 1 1
	done
}

# The program holds its own counts against the loads that it makes.
@test "a program's own session counts: static, shared, and rebuilt" {
	for kind in static shared rebuilt; do
		today "/programs/$kind/own-session"
	done
}

# driver_counts FILE
driver_counts() {
	guest "insmod '$1'"
	for tool in old pmcctl; do
		today "$tool start all_loads l1_miss >&2
			for call in 1 2 3; do grep -c ': 512$' /proc/pmcctl_example >&2; done
			$tool stop --json"
		# The timer's interrupts are counted too, and a busy host has more of them in a call.
		has_matrix pmcctl_example 3 20
	done
}

@test "the example driver counts, as it was built then" {
	driver_counts "$OLD_MODULES/module/example/pmcctl_example.ko"
}

@test "the example driver counts, rebuilt with today's header" {
	driver_counts "$WORK/driver/pmcctl_example.ko"
}
