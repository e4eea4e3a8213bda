#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# tests/run counts what it should, and scripts/vm refuses what it cannot emulate.

bats_require_minimum_version 1.5.0
load ../json

setup() {
	cd "$BATS_TEST_DIRNAME/../.." || return
}

# verdict SCRIPT: the runner's last line and status for a test program made of SCRIPT
verdict() {
	printf '#!/bin/sh\n%s\n' "$1" >"$BATS_TEST_TMPDIR/program"
	chmod +x "$BATS_TEST_TMPDIR/program"
	run tests/run "$BATS_TEST_TMPDIR/program"
	result="${lines[-1]}: $status"
}

@test "the runner adds up passes, failures and skips" {
	verdict 'printf "1..3\nok 1 a\nok 2 b # skip\nnot ok 3 # SKIP c\n"'
	[ "$result" = '1 passed, 0 failed, 2 skipped: 0' ]
	verdict 'printf "1..2\nok 1 a\nnot ok 2 b\n"'
	[ "$result" = '1 passed, 1 failed, 0 skipped: 1' ]
}

@test "a program that crashes, stops early or runs nothing has failed" {
	verdict 'printf "1..1\nok 1 a\n"; kill -ABRT $$'
	[ "$result" = '1 passed, 1 failed, 0 skipped: 1' ]
	verdict 'printf "1..2\nok 1 a\n"'
	[ "$result" = '1 passed, 1 failed, 0 skipped: 1' ]
	verdict 'true'
	[ "$result" = '0 passed, 1 failed, 0 skipped: 1' ]
}

@test "scripts/vm names the choices for a bad option" {
	run -2 scripts/vm --cpu pentium -- true
	[[ $output == *haswell* ]]
	run -2 scripts/vm --kernel 2.6 -- true
	[[ $output == *7.3-rt* ]]
	run -2 scripts/vm --fault gremlins -- true
	[[ $output == *fast-wrap* ]]
	run -2 scripts/vm --smp 3 --smt -- true
	run -2 scripts/vm --smp
}

@test "json fails on no output, on no result, on false and on null" {
	for text in '' $' \n' '[]' '[false]' '[null]' 'words'; do
		if output=$text json '.[]'; then
			echo "passed on '$text'"
			false
		fi
	done
	[ "$(output='[0]' json '.[]')" = 0 ]
}
