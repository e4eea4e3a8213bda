#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Wrong usage is refused with status 2, on any machine and before anything is touched.

bats_require_minimum_version 1.5.0

PMCCTL=$BATS_TEST_DIRNAME/../../build/bin/pmcctl

# refused TEXT ARGUMENT...: the cause contains TEXT, and nothing goes to standard output.
refused() {
	run -2 --separate-stderr "$PMCCTL" "${@:2}"
	[ -z "$output" ]
	# shellcheck disable=SC2154 # set by run
	[[ ${stderr_lines[0]} == "pmcctl: "*"$1"* ]]
	[ "${#stderr_lines[@]}" -le 2 ]
}

@test "no command gives the overview, as an error" {
	run -2 --separate-stderr "$PMCCTL"
	[ -z "$output" ]
	# shellcheck disable=SC2154 # set by run
	[[ $stderr == "Usage: pmcctl COMMAND"* ]]
}

@test "--version is the package's" {
	run -0 "$PMCCTL" --version
	grep -qx "PACKAGE_VERSION=\"${output#pmcctl }\"" "$BATS_TEST_DIRNAME/../../dkms.conf"
}

@test "each counting command has help with an example, by either spelling" {
	for command in start read stop stat cache; do
		run -0 "$PMCCTL" "$command" --help
		[[ $output == *"Example:"*"pmcctl $command "* ]]
		[ "$output" = "$("$PMCCTL" help "$command")" ]
	done
}

@test "help that cannot be written is a failure" {
	run -1 bash -c "'$PMCCTL' --help >/dev/full"
}

@test "a near miss gets a suggestion" {
	refused "did you mean 'cache'?" cahce
	refused "did you mean --per-cpu?" read --per-cup
	refused "unknown command 'frobnicate'" frobnicate
}

@test "an abbreviated option is refused, since a later option could make it ambiguous" {
	refused "did you mean --duration?" stat --dur 1
	refused "did you mean --json?" read --js
}

@test "options are checked for their values" {
	refused "-e needs a value" stat -e
	refused "--json takes no value" read --json=yes
	refused "unknown option '-z'" stat -az
	refused "unknown option '--reset'" stop --reset
	refused "unknown option '--stores'" stat --stores true
	refused "unexpected argument 'now'" stop now
}

@test "numbers are never truncated or half read" {
	for number in 0 -1 +3 3x 1.5 '' ' 3' 4294967297 99999999999999999999999; do
		refused "-r needs a whole number" stat -r "$number" true
	done
	refused "-p needs a whole number" stat -p 1,x
	refused "--per-pass needs" cache --per-pass 0 true
	refused "--max-regions needs" start --max-regions 65537 cycles
}

@test "a duration is a positive time in a known unit" {
	for time in 0 -1 1x nan inf 1e3 0x10 1,5 '' ms 0.0001 9999999999h; do
		refused "--duration needs" stat -a --duration "$time"
	done
}

@test "options that contradict each other are refused" {
	refused "only one of --json" read --json --csv
	refused "only one of --json" stat -x, --json true
	refused "only one of --per-cpu" read --per-cpu --per-core
	refused "only one of --all-user" stat --all-user --all-kernel true
	refused "give only one" stat -p 1 -a
	refused "give only one" stat -p 1 -C 0
	refused "-C once" start -C 0 -C 1 cycles
}

@test "there must be something to count, and to repeat" {
	refused "name the events" start
	refused "nothing to count" stat
	refused "nothing to count" cache --
	refused "-r needs a command" stat -a -r 3
	refused "--warmup needs a command" stat -a --duration 1 --warmup 1
}

@test "a bad CPU list is refused" {
	for list in '' x 1-0 '0,' 99999; do
		refused "" start -C "$list" cycles
	done
}

@test "probes are limited in length and number" {
	refused "--probe needs a name" start --probe "$(printf '%0128d' 0)" cycles
	refused "at most 1024 probes" start --probe=f{0..1024} cycles
}

@test "what the user typed cannot drive the terminal" {
	refused 'a\x1b[2J\x0ab' $'a\e[2J\nb'
}

@test "targets and parts that contradict each other are refused" {
	refused "only one of -p, -t and -G" stat -p 1 -t 1
	refused "-t counts a thread" stat -t 1 -a
	refused "-p needs" stat -p 1,,2
	refused "at most 512" stat -p "$(seq -s , 513)"
	refused "one cgroup for all events" stat -G a,b true
	refused "process, thread, comm or cgroup" stat --by user true
	refused "give --by once" start --by comm --per-thread cycles
	refused "regions or their callers" top --by comm --probe vfs_read
}
