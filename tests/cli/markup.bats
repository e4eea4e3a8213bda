#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# --markdown, as a Markdown parser sees it, and --latex.
# shellcheck disable=SC2016 # no shell is meant to expand what is in single quotes

bats_require_minimum_version 1.5.0
load figures

setup() {
	PATH=$BATS_TEST_DIRNAME/../../build/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	record 'usual | whole' >a.json
}

markdown() {
	{
		echo '<body>'
		pmcctl "$@" --markdown | cmark-gfm --unsafe -e table -e strikethrough
		echo '</body>'
	} >page.xml
}

at() {
	xmllint --xpath "$1" page.xml
}

@test "a report in Markdown has its tables, and keeps its caveats" {
	record 'usual | .l3_hit = 4 | whole' >wrong.json
	markdown report wrong.json
	[ "$(at 'string(//tr[td[1] = "L1"]/td[4])')" = 15.79% ]
	[ "$(at 'count(//p[contains(., "emulated")])')" = 1 ]
	[ "$(at 'count(//p[starts-with(., "warning:")])')" -ge 1 ]
	[ "$(at 'count(//pre | //ul | //td[contains(., "##")])')" = 0 ]
}

@test "every command that has tables writes them in both" {
	for command in 'report a.json a.json --top 1' 'compare a.json a.json a.json' info bench \
		'list --cpu skylake l1_miss' 'list --models'; do
		read -ra words <<<"$command"
		markdown "${words[@]}"
		[ "$(at 'count(//tbody/tr)')" -ge 1 ]
		[ "$(at 'count(//p[contains(., "|")])')" = 0 ]
		[ "$(pmcctl "${words[@]}" --latex | grep -c 'end{tabular}')" = "$(at 'count(//table)')" ]
	done
	run -2 pmcctl report --markdown --latex a.json
	run -2 pmcctl report --csv --latex a.json
}

@test "names stay text in Markdown, in cells and in sentences" {
	for name in 'a|b' 'a\|b'\\ '*a* _b_ __c__ `d` ~~e~~' '<b>&amp;</b>' '[a](b) ![c](d)' '# a' '1. a' \
		'- a' '---' '===' '> a' '+ a'; do
		markdown report --label "$name" --label b a.json a.json
		[ "$(at 'string((//table)[last()]//tr[1]/td[1])')" = "$name" ]
		[ "$(at 'string(//p[2])')" = "$name" ]
	done
}

@test "names stay text in LaTeX" {
	pmcctl compare --latex --label '\input{x} $a_b^c$ & 5% #1 ~' --label '[1] <a|b> --' --label '*' \
		a.json a.json a.json >a.tex
	grep -F ' & \textbackslash{}input\{x\} \$a\_b\textasciicircum{}c\$ \& 5\% \#1 \textasciitilde{} & 800,000 &' a.tex
	grep -F ' & {[}1] \textless{}a\textbar{}b\textgreater{} -{}- & 15.79\% &' a.tex
	grep '^\\noindent Before: \\textbackslash{}input.*emulated' a.tex
	run -1 grep -F '\input' a.tex
}
