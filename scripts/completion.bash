# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Bash completion for pmcctl. Commands, options and events are asked of the tool itself.
# shellcheck shell=bash

_pmcctl_offer() {
	local word

	while read -r word; do
		[[ $word != "$cur"* ]] || COMPREPLY+=("${1-}$word")
	done
}

_pmcctl_commands() {
	"$tool" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# A line for each spelling of each option: the option, then what it takes.
_pmcctl_options() {
	"$tool" "$1" --help 2>/dev/null | sed -En '/^Options:/,/^$/{
		s/^  (-.), (--[a-z-]+)( [A-Z]+)?.*/\1\3\n\2\3/p
		s/^      (--[a-z-]+)( [A-Z]+)?.*/\1\2/p
	}'
}

# Completes the last of a list of events.
_pmcctl_events() {
	local before=${cur%"${cur##*[,\{]}"}
	local cur=${cur#"$before"}

	# The vendor's names are offered in the case that was typed. Short names are the eighth column.
	_pmcctl_offer "$before" < <(printf '%s\n' duration_time {task,cpu}-clock {page,minor,major}-faults \
		context-switches cpu-migrations && "$tool" list --csv 2>/dev/null |
		awk -F, 'NR > 1 { gsub(/"[^"]*"/, ""); print $1; print tolower($1); if ($8) print $8 }')
}

_pmcctl_metrics() {
	local before=${cur%"${cur##*,}"}
	local cur=${cur#"$before"}

	_pmcctl_offer "$before" < <(printf '%s\n' cache branch tlb topdown{,_l1,_l2} &&
		"$tool" list --metrics --csv 2>/dev/null | sed '1d; s/,.*//')
}

_pmcctl_value() {
	case $1 in
	FILE) _filedir ;;
	USER) _pmcctl_offer < <(compgen -u) ;;
	EVENTS) _pmcctl_events ;;
	KEY)
		_pmcctl_events
		_pmcctl_offer < <(printf '%s\n' calls name ipc {l1,l2,l3,llc}_miss_rate l{1,2,3}_mpki)
		;;
	MODEL) _pmcctl_offer < <("$tool" list --models 2>/dev/null |
		awk 'NR > 1 { print $1; if (gsub(/,/, "\n", $4) || $4 != "-") print $4 }') ;;
	METRICS) _pmcctl_metrics ;;
	PIDS | TIDS) _pids ;;
	SIZE) _pmcctl_offer < <(printf '%s\n' column page) ;;
	NAMES) _pmcctl_offer < <(printf '%s\n' rates served from counts ipc l{1,2,3}_{miss_rate,mpki}) ;;
	KIND) _pmcctl_offer < <(printf '%s\n' process thread comm cgroup) ;;
	FUNC) [[ -z $cur ]] || _pmcctl_offer < <(awk -v "start=$cur" \
		'$2 ~ /[tT]/ && index($3, start) == 1 { print $3 }' /proc/kallsyms 2>/dev/null) ;;
	esac
}

_pmcctl_operand() {
	case $1 in
	start | list) _pmcctl_events ;;
	report | compare) _filedir ;;
	help) _pmcctl_offer < <(_pmcctl_commands) ;;
	bench) _pmcctl_offer < <(echo all && "$tool" bench --csv 2>/dev/null | sed '1d; s/,.*//') ;;
	esac
}

_pmcctl() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split
	local tool=${1/#\~/$HOME} command option argument i
	local -A takes

	_init_completion -s || return
	if ((cword == 1)); then
		_pmcctl_offer < <(_pmcctl_commands && printf '%s\n' --help --version)
		return
	fi
	command=${words[1]}
	while read -r option argument; do
		takes[$option]=$argument
	done < <(_pmcctl_options "$command")

	# What follows the options of these two is another command line.
	[[ $command != @(stat|cache) ]] || for ((i = 2; i <= COMP_CWORD; i++)); do
		option=${COMP_WORDS[i - 1]:-none}
		if [[ $option == -- ]]; then
			_command_offset "$i"
			return
		fi
	done

	if [[ $prev == -* && ${takes[$prev]-} ]]; then
		_pmcctl_value "${takes[$prev]}"
	elif [[ $cur == -* ]]; then
		_pmcctl_offer < <(printf '%s\n' "${!takes[@]}")
	else
		_pmcctl_operand "$command"
	fi
}

complete -F _pmcctl pmcctl
