// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The check: each event of each core type against a known answer, and the verdict on the whole. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/check/check.h"
#include "bench/check/displacement.h"
#include "bench/topology.h"
#include "lib/core/model.h"
#include "lib/intel/errata.h"
#include "output/number.h"

#define MAX_ROWS (PMC_MAX_TYPES * (PMC_CHECK_COUNTERS + PMC_CHECK_EVENTS * PMC_CHECK_PATTERNS))

struct pmc_check *pmc_check_new(const struct pmc_machine *machine)
{
	struct pmc_check *check = g_new0(struct pmc_check, 1);

	check->machine = machine;
	check->rows = g_new0(struct pmc_check_row, MAX_ROWS);
	check->failures = pmc_sentences_new();
	check->doubts = pmc_sentences_new();
	return check;
}

int pmc_check_choose_cpus(struct pmc_check *check, const struct pmc_cpu_list *cpus,
			  struct pmc_error *error)
{
	const struct pmc_machine *machine = check->machine;

	for (size_t type = 0; type < machine->type_count; type++) {
		int cpu = pmc_choose_cpu(machine, cpus, type), err;

		if (cpu < 0) {
			pmc_say(check->doubts, "Not checked: none of the CPUs has core type %s.",
				machine->types[type].name);
			continue;
		}
		err = pmc_cpu_patterns_init(&check->cores[type], cpu, machine, type, error);
		if (err)
			return err;
		check->checked[type] = true;
	}
	return 0;
}

void pmc_check_free(struct pmc_check *check)
{
	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		pmc_cpu_patterns_free(&check->cores[type]);
	g_free(check->rows);
	pmc_sentences_free(check->failures);
	pmc_sentences_free(check->doubts);
	pmc_record_free(check->record);
	g_free(check);
}

/* AMD has no fixed counter to test the clocks on, and its cache report has no witnesses. */
int pmc_check_extra_events(struct pmc_event_list *list, const struct pmc_machine *machine,
			   struct pmc_error *error)
{
	static const enum pmc_role roles[] = { PMC_ROLE_CYCLES, PMC_ROLE_REF_CYCLES,
					       PMC_ROLE_FROM_ELSEWHERE };
	int err = 0;

	if (!pmc_is_zen(machine->types))
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
		int index = pmc_events_add_role(list, machine, roles[i], "u", error);

		if (index < 0 && index != -ENOENT)
			return index;
	}
	for (unsigned int event = PMC_ROLE_COUNT; !err && event < PMC_CHECK_EVENTS; event++) {
		g_autofree char *text = g_strconcat(pmc_check_event_name(event), ":u", NULL);

		err = pmc_events_parse(list, machine, text, error);
	}
	return err;
}

static const struct pmc_count *find_count(const struct pmc_check *check, size_t type,
					  unsigned int event)
{
	const char *core_type = check->machine->types[type].name;
	g_autofree char *text = g_strconcat(pmc_check_event_name(event), ":u", NULL);

	if (event < PMC_ROLE_COUNT)
		return pmc_planned_count(check->record, core_type, event);
	return pmc_record_find_count(check->record, text, core_type);
}

static const char *why_not_run(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern)
{
	if (pattern == PMC_CHASE_FAR)
		return "it needs the memory of a second socket";
	if (pattern != PMC_CHASE_L2 && !evidence->geometry.size[PMC_L3])
		return "this core has no L3";
	return "that cache is under four times the size of the one before";
}

/* @count is NULL where the core type lacks the event. */
static void judge_event(struct pmc_check *check, const struct pmc_evidence *evidence, size_t type,
			unsigned int event, const struct pmc_count *count)
{
	for (enum pmc_check_pattern pattern = 0; pattern < PMC_CHECK_PATTERNS; pattern++) {
		struct pmc_check_row row = { .type = type, .pattern = pattern };

		if (!pmc_judge_event(evidence, pattern, event, &row.judgement))
			continue;
		snprintf(row.subject, sizeof(row.subject), "%s", pmc_check_event_name(event));
		row.role = event < PMC_ROLE_COUNT ? event : PMC_ROLE_NONE;
		row.name = count ? count->name : NULL;
		row.sample = evidence->samples[pattern][event];
		if (!count)
			row.judgement.why = "this core has no such event";
		else if (check->cores[type].counted[pattern].pattern)
			pmc_doubt_missing(&row.judgement);
		else if (pattern == PMC_CHASE_FAR && event != PMC_ROLE_FROM_FAR_MEMORY)
			continue;
		else
			row.judgement.why = why_not_run(evidence, pattern);
		check->rows[check->n_rows++] = row;
		if (!count)
			return;
	}
}

static const char *on_cores(char text[32], const struct pmc_check *check, size_t type)
{
	const char *name = check->machine->types[type].name;

	snprintf(text, 32, "%s%s", name ? " on core type " : "", name ?: "");
	return text;
}

/* Tells a fault that loses loads from one that only moves them between classes. */
static void find_unclassified(struct pmc_check *check, const struct pmc_evidence *evidence,
			      size_t type)
{
	const struct pmc_per_step *seen = evidence->samples[PMC_CHASE_L1];
	const struct pmc_per_step *loads = &seen[PMC_ROLE_ALL_LOADS];
	double classified =
		seen[PMC_ROLE_L1_HIT].max + seen[PMC_ROLE_FB_HIT].max + seen[PMC_ROLE_L1_MISS].max;
	char text[PMC_CHECK_SENTENCE], cores[32];

	if (loads->min <= 0 || !seen[PMC_ROLE_L1_HIT].measured || seen[PMC_ROLE_L1_HIT].disturbed ||
	    !seen[PMC_ROLE_L1_MISS].measured || classified >= 0.85 * loads->min)
		return;
	snprintf(
		text, sizeof(text),
		"%.0f%% of the loads of %s%s are unclassified: in all_loads, but in none of l1_hit, fb_hit and l1_miss.",
		100 * (1 - classified / loads->min), pmc_check_pattern_name(PMC_CHASE_L1),
		on_cores(cores, check, type));
	pmc_check_say(check, PMC_FAIL, text);
}

/* AMD's identity. One pattern is enough to name. */
static void add_up_sources(struct pmc_check *check, const struct pmc_evidence *evidence)
{
	for (enum pmc_check_pattern pattern = 0; pattern < PMC_CHECK_PATTERNS; pattern++) {
		double share = pmc_sources_misfit(evidence, pattern);

		if (isnan(share))
			continue;
		pmc_check_say(
			check, PMC_FAIL,
			pmc_record_textf(check->record,
					 "the sources add up to %.0f%% of demand_fills in %s.",
					 100 * share, pmc_check_pattern_name(pattern)));
		return;
	}
}

static bool counted_anywhere(const struct pmc_record *record, unsigned int event)
{
	for (size_t i = 0; i < record->counts->len; i++)
		if (pmc_record_count(record, i)->role == event)
			return true;
	return false;
}

void pmc_check_judge_events(struct pmc_check *check)
{
	bool amd = pmc_is_zen(check->machine->types);

	if (amd)
		pmc_check_say(
			check, PMC_NOT_CHECKED,
			"Not checked: that fills_from_elsewhere counts lines of other core complexes; only that it counts none from here.");
	else if (pmc_is_guest(check->machine))
		pmc_check_say(
			check, PMC_NOT_CHECKED,
			"Not checked: the offcore-response events, whose filters a virtual machine lacks.");
	for (size_t type = 0; type < check->machine->type_count; type++) {
		const struct pmc_cpu_patterns *core = &check->cores[type];
		const struct pmc_count *counts[PMC_CHECK_EVENTS] = { 0 };
		struct pmc_evidence evidence = {
			.geometry = core->geometry,
			.amd = amd,
			.prefetchers = check->record->machine.prefetchers != PMC_NO,
		};

		if (!check->checked[type])
			continue;
		for (unsigned int event = PMC_ROLE_NONE + 1; event < PMC_CHECK_EVENTS; event++) {
			counts[event] = find_count(check, type, event);
			for (enum pmc_check_pattern id = 0; id < PMC_CHECK_PATTERNS; id++)
				evidence.samples[id][event] = pmc_per_step_of(
					check->record, counts[event], &core->counted[id]);
		}
		for (unsigned int event = PMC_ROLE_NONE + 1; event < PMC_CHECK_EVENTS; event++)
			if (counts[event] || counted_anywhere(check->record, event))
				judge_event(check, &evidence, type, event, counts[event]);
		find_unclassified(check, &evidence, type);
		add_up_sources(check, &evidence);
	}
}

void pmc_check_say(struct pmc_check *check, enum pmc_verdict verdict, const char *text)
{
	check->verdict = MAX(check->verdict, verdict);
	pmc_say(verdict == PMC_FAIL ? check->failures : check->doubts, "%s", text);
}

double pmc_check_per_call(const struct pmc_check *check, const struct pmc_check_row *row,
			  double per_step)
{
	return round(per_step * (double)check->cores[row->type].counted[row->pattern].steps);
}

static bool same_subject(const struct pmc_check_row *a, const struct pmc_check_row *b)
{
	return a->type == b->type && !strcmp(a->subject, b->subject);
}

static void append_errata(GString *text, struct pmc_check *check, const struct pmc_check_row *row)
{
	const struct pmc_core_type *type = &check->machine->types[row->type];
	struct pmc_encoding encoding;
	struct pmc_notes ids = { 0 };

	if (!pmc_role_encode(type, row->role, &encoding))
		return;
	if (pmc_errata_ids(&ids, type, &encoding, check->machine->smt))
		pmc_need(NULL);
	for (size_t i = 0; i < ids.count; i++)
		g_string_append_printf(text, "%s%s%s",
				       i ? ", " : " Errata of this event: ", ids.lines[i],
				       i + 1 == ids.count ? "." : "");
	pmc_notes_free(&ids);
}

/* One sentence for the rows of one subject, which follow each other. */
static void name_failure(struct pmc_check *check, const struct pmc_check_row *first)
{
	g_autoptr(GString) text = g_string_new(first->subject);
	char cores[32], seen[PMC_NUMBER_SIZE], expected[PMC_NUMBER_SIZE];
	const struct pmc_check_row *row, *end = check->rows + check->n_rows;
	const char *lead = " counted";

	if (first->name)
		g_string_append_printf(text, " (%s)", first->name);
	g_string_append(text, on_cores(cores, check, first->type));
	for (row = first; row < end && same_subject(row, first); row++) {
		if (row->judgement.verdict != PMC_FAIL)
			continue;
		pmc_format_count(seen, (uint64_t)pmc_check_per_call(check, row, row->sample.mean));
		pmc_format_count(expected,
				 (uint64_t)pmc_check_per_call(check, row, row->judgement.expected));
		g_string_append_printf(text, "%s %s for %s in %s", lead, seen, expected,
				       pmc_check_pattern_name(row->pattern));
		lead = ",";
	}
	if (first->judgement.why)
		g_string_append_printf(text, "; %s", first->judgement.why);
	g_string_append_c(text, '.');
	if (!first->counter && first->role)
		append_errata(text, check, first);
	pmc_check_say(check, PMC_FAIL, text->str);
}

static void name_doubt(struct pmc_check *check, const struct pmc_check_row *row)
{
	bool skipped = row->judgement.verdict == PMC_NOT_CHECKED;
	bool of_pattern = !row->counter &&
			  (!skipped || !check->cores[row->type].counted[row->pattern].pattern);
	char text[PMC_CHECK_SENTENCE], cores[32];
	size_t length;

	/* The table says which events a core lacks. */
	if (!row->counter && !of_pattern)
		return;
	length = strlen(row->judgement.why);
	snprintf(text, sizeof(text), "%s: %s%s: %s%s", skipped ? "Not checked" : "Inconclusive",
		 of_pattern ? pmc_check_pattern_name(row->pattern) : row->subject,
		 on_cores(cores, check, row->type), row->judgement.why,
		 row->judgement.why[length - 1] == '.' ? "" : ".");
	pmc_check_say(check, row->judgement.verdict, text);
}

void pmc_check_conclude(struct pmc_check *check)
{
	const struct pmc_check_row *named = NULL;
	bool undecided = false;

	for (size_t i = 0; i < check->n_rows; i++) {
		const struct pmc_check_row *row = &check->rows[i];
		enum pmc_verdict verdict = row->judgement.verdict;

		check->verdict = MAX(check->verdict, verdict);
		if (verdict == PMC_FAIL && !(named && same_subject(row, named))) {
			name_failure(check, row);
			named = row;
		} else if (verdict != PMC_FAIL && verdict != PMC_PASS && row->judgement.why) {
			name_doubt(check, row);
		}
		undecided |= !row->counter && verdict == PMC_INCONCLUSIVE;
	}
	if (undecided && pmc_is_guest(check->machine))
		pmc_check_say(check, PMC_INCONCLUSIVE, PMC_GUEST_CACHES);
}
