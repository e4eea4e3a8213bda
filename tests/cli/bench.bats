#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What "pmcctl bench" and "pmcctl check" do before they need a counter.

bats_require_minimum_version 1.5.0

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

@test "bench lists the experiments" {
	names='sweep width compulsory fill-buffer stores odd-loads remote prefetch overhead'
	[ "$(pmcctl bench | cut -d' ' -f1 | xargs)" = "$names all" ]
	[ "$(pmcctl bench --json | jq -r '.[].experiment' | xargs)" = "$names" ]
	[ "$(pmcctl bench --csv | cut -d, -f1 | xargs)" = "experiment $names" ]
}

@test "a misspelt experiment gets a suggestion" {
	run -2 pmcctl bench swep
	[[ $output == *"did you mean 'sweep'"* ]]
}

@test "an option that would do nothing is refused" {
	for words in 'width --write' 'all --write' 'remote --max-size 4' 'sweep --duration 1' \
		'all --plot a.svg' '--no-prefetch' 'sweep width'; do
		# shellcheck disable=SC2086 # several words
		run -2 pmcctl bench $words
	done
}

@test "bad values are refused, and leave no file" {
	run -2 pmcctl bench sweep --plot a.gif -o out
	run -2 pmcctl bench sweep --max-size 0 -o out
	run -2 pmcctl check --duration soon -o out
	run -2 pmcctl check -C 0-x -o out
	run -2 pmcctl check sweep -o out
	[ -z "$(ls)" ]
}
