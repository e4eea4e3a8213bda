#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Command lines of perf stat, given to both tools in one guest; and pmcctl under sudo.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load ../lib/helpers
load ../lib/counting

# It stops itself, and makes 2 x 200,000 loads when it is continued, each thread moving ten times.
WAITING='loads -w -m -t 2 miss 200000 & pid=$!
	until grep -q "^State:.T" /proc/$pid/status; do sleep 0.05; done'

setup_file() {
	guest_boot --cpu skylake --smp 4 --numa 2
	guest 'pmcctl load; mount -t cgroup2 none /sys/fs/cgroup
		echo +pids >/sys/fs/cgroup/cgroup.subtree_control; mkdir /sys/fs/cgroup/job'
}

teardown_file() {
	guest_halt
}

# both ARGUMENTS: our lines are in $output, and perf's in $stderr.
both() {
	run -0 --separate-stderr guest "pmcctl stat -o - -x, $* 2>/dev/null && perf stat -x, $*"
}

ours() {
	awk -F, -v "event=$1" '$3 == event { print $1 }' <<<"$output"
}

# agree PERCENT EVENT...
agree() {
	for event in "${@:2}"; do
		echo "$event"
		within "$1" "$(ours "$event")" "$(perf_count "$event")"
	done
}

# columns LIST TEXT: of its lines of counts
columns() {
	grep -v '^#' <<<"$2" | cut -d, -f"$1" | xargs
}

@test "generic, vendor and raw names count what they count in perf" {
	both --all-user -e instructions,L1-dcache-loads,L1-dcache-load-misses,r8d1 \
		-e mem_load_retired.l2_hit,stalled-cycles-backend loads miss 500000
	agree 2 instructions L1-dcache-loads L1-dcache-load-misses r8d1 mem_load_retired.l2_hit
	within 2 "$(ours r8d1)" 500000
	[ "$(ours stalled-cycles-backend)" = '<not counted>' ]
}

# Three at a time, so that perf scales none. What starting a program misses varies by a few thousand.
@test "the other events of public scripts agree with perf's" {
	local events=(cycles bus-cycles cache-{references,misses} branches branch-misses
		{dTLB,iTLB,LLC,branch}-load{s,-misses} LLC-store{s,-misses} L1-dcache-stores
		L1-icache-load-misses mem_load_retired.{l1_hit,l1_miss,l2_miss,l3_hit,l3_miss} r1d1 r2d1
		r4d1 fp_arith_inst_retired.scalar_single uops_{issued.any,executed.thread}
		uops_retired.retire_slots) first event theirs

	for ((first = 0; first < ${#events[@]}; first += 3)); do
		both --all-user "$(printf -- '-e %s ' "${events[@]:first:3}")" taskset -c 1 loads miss 500000
		for event in "${events[@]:first:3}"; do
			theirs=$(perf_count "$event")
			echo "$event"
			between $((theirs - theirs / 100 - 5000)) "$(ours "$event")" $((theirs + theirs / 100 + 5000))
		done
	done
}

@test "-d adds the events that it adds in perf" {
	both -ddd -e cycles true
	[ "$(columns 3 "$output")" = "$(columns 3 "$stderr")" ]
	run -0 guest 'pmcctl stat -B -d --dry-run --csv 2>/dev/null'
	[[ $output == *LLC-load-misses* && $output == *l1_hit* && $output != *TLB* ]]
}

@test "software events follow a command's threads and children, and leave the counters alone" {
	both -e page-faults,migrations,cs,task-clock,r8d1:u loads -f 2 -m chase 100000 1048576
	[ "$(columns 2,3 "$output")" = "$(columns 2,3 "$stderr")" ]
	agree 3 page-faults r8d1:u
	between 18 "$(ours migrations)" 30
	between 20 "$(ours cs)" 200
	between 1 "$(ours task-clock)" 60000
}

@test "they count -p, -t and -G, and nothing that runs beside those" {
	for target in '-p $pid' '-t $(ls /proc/$pid/task | paste -sd,)' '-G job'; do
		run -0 --separate-stderr guest "$WAITING
			echo \$pid >/sys/fs/cgroup/job/cgroup.procs
			pmcctl stat -o - -x, -e migrations,task-clock,duration_time,l1_miss:u $target sh -c \"
				loads -m hit 10; kill -CONT \$pid
				while grep -qs '^State:.[^Z]' /proc/\$pid/status; do sleep 0.2; done\""
		between 18 "$(ours migrations)" 27
		within 3 "$(ours l1_miss:u)" 400000
		holds 'a > 0 && a * 1e6 < 2 * b' "$(ours task-clock)" "$(ours duration_time)"
	done
}

@test "sockets, nodes and CPUs have perf's rows, and intervals add up to the summary" {
	for option in --per-socket --per-node; do
		both $option -a -e cs,cycles true
		[ "$(columns 1,2,5 "$output")" = "$(columns 1,2,5 "$stderr")" ]
	done
	run -0 guest 'pmcctl stat -j -A -C 1,2 -e cs,cpu-clock -I 200 --interval-count 3 --summary |
		jq -s "map(select(.event) | .n = (.[\"counter-value\"] | tonumber))"'
	json '[.[].interval | values] | length == 12 and (unique | length) == 3'
	json 'group_by([.cpu, .event]) | length == 4 and
		all(.[]; (.[0].n + .[1].n + .[2].n - .[3].n | fabs) < 0.001)'
	json 'map(select(.event == "cpu-clock"))[-1] | .cpu == "2" and .n > 500'
}

@test "the totals follow the intervals by default, but not in -j or with --no-summary" {
	run -0 guest 'for format in -x, "-x, --no-summary" -j --no-summary "--csv --no-summary"; do
			pmcctl stat $format -a -e cycles -I 50 --interval-count 2 | grep -c cycles
		done | xargs'
	[ "$output" = '3 2 2 2 2' ]
}

@test "--timeout ends the command, and --interval-count waits for it without counting" {
	run -0 guest 'pmcctl stat --timeout 100 sh -c "sleep 30; echo survived"'
	[[ $output == *"ended after --timeout"* && $output != *$'\nsurvived'* ]]
	run -7 --separate-stderr guest 'pmcctl stat -o - -x, -e l1_miss:u -I 50 --interval-count 2 \
		sh -c "sleep 2; loads miss 500000; exit 7"'
	[ "$(columns 1 "$output" | wc -w)" = 3 ]
	between 0 "$(awk -F, '$1 == "summary" { print $2 }' <<<"$output")" 100000
}

@test "-D leaves out the start, as in perf, and a command that ends within it is an error" {
	both -D 3000 -e r8d1:u,migrations sh -c "'loads -m miss 100000; sleep 4; loads miss 300000'"
	agree 3 r8d1:u
	within 5 "$(ours r8d1:u)" 300000
	between 0 "$(ours migrations)" 6
	refused 1 "the command ended before the delay" "" 'pmcctl stat -D 30000 true'
}

@test "--pre and --post run around each pass and warm-up, uncounted" {
	run -0 guest 'pmcctl stat -o /dev/null --warmup 1 --per-pass 1 -e l1_hit,l1_miss \
		--pre "printf \(" --post "printf \)" printf x'
	[ "$output" = '(x)(x)(x)' ]
	run -1 --separate-stderr guest 'pmcctl stat -o - -x, -a -e l1_miss:u \
		--pre "loads miss 500000" --post "loads miss 500000; exit 4" true'
	between 1 "$(ours l1_miss:u)" 100000
	[[ $output == *"--post exited with status 4"* ]]
	refused 1 "--pre exited with status 3" "" 'pmcctl stat --pre "exit 3" echo ran'
}

@test "a software event that cannot be known is not measured, with the reason" {
	run -0 --separate-stderr guest "chmod 666 /dev/pmcctl; sysctl -q kernel.perf_event_paranoid=2
		$NOBODY pmcctl stat --json -o - -e cs,faults:u,l1_miss:u loads -r 2 miss 1000"
	json '.counts[0] | .status == "not_measured" and (.note | test("perf_event_paranoid"))'
	json '.counts[1].count > 10 and (.warnings | any(test("faults:u is not measured for regions")))'
	json '.regions[0].counts | map(select(.sum)) | map(.event) == ["l1_miss:u"]'
	run -0 --separate-stderr guest 'pmcctl start cs cycles && pmcctl stop --json --per-node'
	json '.counts[0] | .status == "not_measured" and (.note | test("only stat and cache"))'
	json '.machine.nodes == {"0": 0, "1": 0, "2": 1, "3": 1}'
}

@test "--user runs the command with that user's groups, and its regions count" {
	run -0 --separate-stderr guest 'chmod 600 /dev/pmcctl; echo "extra:x:4242:daemon" >>/etc/group
		pmcctl stat --json -o - --user daemon -e l1_miss:u,faults \
			sh -c "echo \$(id -u; id -G) \$USER \$HOME >&2; loads -r 3 miss 100000"'
	[ "$stderr" = '1 1 4242 daemon /usr/sbin' ]
	json '.regions[0].calls == 3 and .counts[1].count > 50'
	within 1 "$(json '.regions[0].counts[] | select(.event == "l1_miss:u").sum')" 300000
	refused 1 "only root can" "sudo" "$NOBODY pmcctl stat --user daemon true"
}

@test "under sudo the files that we make are the user's, and no others become so" {
	run -0 --separate-stderr guest 'cd $(mktemp -d); touch old log; ln -s target link
		export SUDO_UID=1 SUDO_GID=2
		pmcctl stat --json -o new --calls calls --folded link loads -r 1 hit 10
		for file in old "log --append" "added --append"; do pmcctl report -o $file new; done
		stat -c %u:%g new calls added old log target | xargs'
	[ "$output" = '1:2 1:2 1:2 0:0 0:0 0:0' ]
}

@test "a hybrid's rows are perf's" {
	guest_boot --cpu alderlake
	both -e cpu_core/instructions/u,cpu_atom/instructions/u loads -m hit 1000000
	[ "$(columns 3 "$output")" = 'cpu_core/instructions/u cpu_atom/instructions/u' ]
	within 3 "$(ours cpu_core/instructions/u)" 1500000
	run -0 --separate-stderr guest 'taskset -c 0 pmcctl stat -o - -x, -e instructions:u loads hit 1000000
		taskset -c 0 perf stat -x, -e cpu_core/instructions/u loads hit 1000000'
	within 1 "$(ours cpu_core/instructions/u)" "$(columns 1 "$stderr")"
	[ "$(ours cpu_atom/instructions/u)" = 0 ]
}
