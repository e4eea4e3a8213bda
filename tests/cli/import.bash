# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of reading share.
# shellcheck shell=bash disable=SC2034

SAME='[900000,100000,60000,40000,30000,10000]'
HIT=mem_load_retired.l1_hit
MISS=mem_load_retired.l1_miss

setup() {
	top=$BATS_TEST_DIRNAME/../..
	data=$BATS_TEST_DIRNAME/data/import
	PATH=$top/build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

# gives FILTER EXPECTED [OPTION]...: what jq makes of the records in standard input
gives() {
	local got

	got=$(pmcctl report --json "${@:3}" - | jq -c "$1")
	[ "$got" = "$2" ] || {
		echo "got $got, expected $2"
		return 1
	}
}

counts() {
	gives 'map(.counts | map(.count))' "$@"
}

is_same() {
	gives 'map([.counts[] | select(.event | test("l[123]_"; "i")) | .count])' "[$SAME]"
}

warns() {
	gives "[.[].warnings[] | select(test(\"$1\"))] | length > 0" true
}

# refused PATTERN [OPTION]...
refused() {
	local status=0

	pmcctl report "${@:2}" - >out 2>err || status=$?
	cat err
	[ "$status" = 1 ] && [ ! -s out ] && tr '\n' ' ' <err | grep -Eq -- "$1"
}

lines() {
	printf '%s\n' "$@"
}
