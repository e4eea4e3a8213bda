#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# No symbol, number, command or flag of the last release is gone. records.bats has keys and columns.

load release

setup_file() {
	need_release
	"$TOP/scripts/vm" --build
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

library_symbols() {
	objdump -p "$1/build/lib/libpmcctl.so" | grep SONAME
	nm -D --defined-only "$1/build/lib/libpmcctl.so" | cut -d' ' -f2-
}

# Each with its checksum, without which a driver that was built earlier is refused.
module_symbols() {
	cut -f 1,2,4,5 "$1/Module.symvers"
}

# The values that a tree's headers give to the release's constants. Limits may grow.
constants() {
	local name headers=(userspace/lib/include/pmcctl/pmcctl.h module/include/pmcctl/uapi.h)

	{
		printf '#include "%s"\n' stdio.h "${headers[@]}"
		echo 'int main(void) {'
		(cd "$OLD" && grep -ohP '^(#define |\t)\KPMC_(?!MAX_)\w+(?=[ ,]|$)' "${headers[@]}") |
			while read -r name; do
				printf 'printf("%s %%#llx\\n", (long long)%s);\n' "$name" "$name"
			done
		echo '}'
	} | cc -I"$1" -I"$1/userspace/lib/include" -I"$1/module/include" -xc - -o constants &&
		./constants
}

commands() {
	"$1/build/bin/pmcctl" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p'
}

# A line for each spelling of each option, which ends in = if that takes a value.
flags() {
	local command

	for command in $(commands "$1"); do
		"$1/build/bin/pmcctl" "$command" --help | sed -En '/^Options:/,/^$/{
			s/^( +(-., )?--[a-z-]+) [A-Z].*/\1=/; s/^ +((-., )?--[a-z-]+=?).*/\1/; T
			s/^(-.), (.*[a-z])(=?)$/\1\3\n\2\3/; p}' | sed "s/^/$command /"
	done
}

@test "the library has its name, and every symbol in its version" {
	library_symbols "$OLD" | grep -x 'T pmc_session_start@@PMCCTL_1'
	none_gone library_symbols "$OLD" "$TOP"
}

@test "the module exports every symbol, with the same type" {
	none_gone module_symbols "$OLD_MODULES" "$TOP/build/vm/${PMCCTL_KERNEL:-6.1}/src"
}

@test "every ioctl, flag and reason has its number" {
	constants "$OLD" | grep -x 'PMC_IOCTL_HANDLE 0xb947'
	none_gone constants "$OLD" "$TOP"
}

@test "every command is there, with every flag" {
	none_gone commands "$OLD" "$TOP"
	[ "$(flags "$OLD" | grep -cxE 'stat (-e=|--event=|-a|--json)')" = 4 ]
	none_gone flags "$OLD" "$TOP"
	[[ $("$TOP/build/bin/pmcctl" --version) == 'pmcctl '[0-9]* ]]
}

@test "a checkout without the release's commit is told so" {
	mkdir -p tests/release scripts
	cp "$TOP/tests/release/build" tests/release
	cp -r "$TOP/scripts/vm.d" scripts
	run -125 tests/release/build
	[[ $output == *'which this checkout lacks'*'git clone'* ]]
	git init -q
	run -125 tests/release/build
	[[ $output == *'which this checkout lacks'*'git fetch --unshallow'* ]]
}
