# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of parts and probes share. Load it after helpers and module.
# shellcheck shell=bash disable=SC2016,SC2034 # the guest expands the texts

N=1000000

# Boots a guest with the test driver, two cgroups, and two applications, which are shells.
boot_with_applications() {
	guest_boot "$@"
	guest 'set -e; modprobe pmcctl; insmod $PMCCTL_MODULES/pmcctl_test.ko
		mount -t cgroup2 none /sys/fs/cgroup; mkdir -p /sys/fs/cgroup/{job1/step,job2}
		cp /bin/dash /tmp/alpha; cp /bin/dash /tmp/beta'
}

# Guest text that moves the shell that runs it: join CGROUP
join() {
	echo "echo 0 >/sys/fs/cgroup/$1/cgroup.procs"
}

# part NAME_OR_KIND FILTER [REGION]
part() {
	json --arg part "$1" --arg region "${3-}" 'if $region == "" then . else .regions[] |
		select(.name == $region) end | .parts[] | select(.name == $part or .kind == $part) | '"$2"
}

# has_part NAME_OR_KIND REGION CALLS LOADS: the first event's sum over those calls, within 1%.
has_part() {
	[ "$(part "$1" .calls "$2")" = "$3" ]
	within 1 "$(part "$1" '.counts[0].sum' "$2")" "$4"
}

# Every count, and every region's calls, wherever there are parts.
parts_add_up() {
	json 'def adds_up(key): . as $whole | all(.counts[]; . as $count | key ==
			([$whole.parts[].counts[] | select(.event == $count.event and
				.core_type == $count.core_type) | key] | add // 0));
		any(., .regions[]?; .parts) and (.parts == null or adds_up(.count)) and
		all(.regions[]? | select(.parts); adds_up(.sum) and .calls == ([.parts[].calls] | add))'
}

# stat_json ARGUMENTS: leaves the record in $output.
stat_json() {
	run -0 --separate-stderr guest "pmcctl stat --json -o - $*"
}
