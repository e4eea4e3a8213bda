#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The check that no include points to a folder above its own.

bats_require_minimum_version 1.5.0

setup() {
	LINT=$BATS_TEST_DIRNAME/../../scripts/lint-includes
	cd "$BATS_TEST_TMPDIR" || return
}

# includes STATUS FILE HEADER [AS_WRITTEN]
includes() {
	mkdir -p "${2%/*}" "${3%/*}"
	touch "$3"
	printf '#include <stdio.h>\n#include "%s"\n' "${4-${3#*/}}" >"$2"
	run "-$1" "$LINT" "$2"
}

@test "an include may point sideways or down" {
	includes 0 userspace/report/plot/a.c userspace/report/b.h
	includes 0 userspace/report/a.c userspace/lib/common/b.h
	includes 0 module/main.c module/pmu/b.h
	includes 0 module/pmu/a.c module/compat.h
}

@test "an include that points upward is named" {
	includes 1 userspace/record/a.c userspace/analysis/b.h
	[ "$output" = 'userspace/record/a.c:2: "analysis/b.h" is in a folder above this one' ]
	includes 1 userspace/record/a.c userspace/analysis/b.h ../analysis/b.h
	includes 1 userspace/lib/machine/a.h userspace/lib/intel/b.h
	includes 1 userspace/lib/plan/a.c userspace/output/b.h
	includes 1 module/pass/a.c module/session/b.h
}

@test "a new folder needs a place in the order" {
	includes 1 userspace/new/a.c userspace/output/b.h
	[[ $output == *'its folder is not among'* ]]
}
