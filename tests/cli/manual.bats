#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# --help, the manual pages and bash completion describe the same commands and options.

bats_require_minimum_version 1.5.0

COMMANDS='bench cache check compare info list load read report start stat stop top unload'

setup() {
	TOP=$BATS_TEST_DIRNAME/../..
	PATH=$TOP/build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

flags() {
	pmcctl "$1" --help | sed -n '/^Options:/,/^$/p' | grep -oE '^ +(-\w, )?--[a-z-]+' |
		tr -s ', ' '\n' | grep . | sort
}

# completions WORD...: what bash offers for the last WORD of "pmcctl WORD...".
completions() {
	bash -c '. /usr/share/bash-completion/bash_completion; . "$0"
		compopt() { :; }
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*
		COMP_POINT=${#COMP_LINE}
		_pmcctl pmcctl
		printf "%s\n" "${COMPREPLY[@]}" | sort -u' "$TOP/scripts/completion.bash" pmcctl "$@"
}

@test "every command is offered, has a manual entry, and has --help with an example of itself" {
	[ "$(completions '' | grep -v ^- | xargs)" = "$COMMANDS" ]
	for command in $COMMANDS; do
		echo "$command"
		pmcctl "$command" --help | sed -n '/^Example/,$p' | grep -w "pmcctl $command"
		sed -n '/^# COMMANDS/,/^# /p' "$TOP/docs/man/pmcctl.1.scd" | grep -E "^(\*.*)?\*$command\*"
	done
}

@test "the manual has every option of every command, and no other" {
	for command in $COMMANDS; do
		flags "$command"
	done | cat - <(echo --version) | sort -u >real
	sed -n '/^# OPTIONS/,/^# /{/^\*-/p}' "$TOP/docs/man/pmcctl.1.scd" | grep -oE '\*-[a-zA-Z-]+\*' |
		tr -d '*' | sort -u | diff real -
}

@test "the library's manual has every exported function" {
	nm -D --defined-only "$TOP/build/lib/libpmcctl.so" | grep -oE '\bpmc_\w+' | sort >real
	grep -oE '\bpmc_\w+\(' "$TOP/docs/man/libpmcctl.3.scd" | tr -d '(' | sort -u | diff real -
}

@test "completion offers exactly each command's options" {
	for command in $COMMANDS; do
		flags "$command" | grep -x -- --help
		diff <(flags "$command") <(completions "$command" -)
	done
}

@test "completion offers events, models, experiments, files and the measured command" {
	touch result.json
	[ "$(completions start instr)" = instructions ]
	[ "$(completions stat -e cycles,instr)" = cycles,instructions ]
	[ "$(completions stat -e cycles,durat)" = cycles,duration_time ]
	[ "$(completions report --sort l2_miss_r)" = l2_miss_rate ]
	[ "$(completions stat -M tlb,branch_mp)" = tlb,branch_mpki ]
	[ "$(completions stop --sort nam)" = name ]
	[ "$(completions start --calls res)" = result.json ]
	[ "$(completions list --cpu sapphirer)" = sapphirerapids ]
	[ "$(completions list --cpu coffee)" = coffeelake ]
	[ "$(completions bench swe)" = sweep ]
	[ "$(completions report res)" = result.json ]
	[ "$(completions stop -o res)" = result.json ]
	[ "$(completions stat -a -- sha256s)" = sha256sum ]
	[ -z "$(completions stat -r '')" ]
}
