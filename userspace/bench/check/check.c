// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The check: each event of each core type against a known answer, and the verdict on the whole. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/check/check.h"
#include "bench/topology.h"
#include "lib/intel/errata.h"
#include "output/number.h"

#define MAX_ROWS (PMC_MAX_TYPES * (PMC_CHECK_COUNTERS + PMC_ROLE_COUNT * PMC_CHECK_PATTERNS))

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
		err = pmc_cpu_patterns_init(&check->cores[type], cpu, &machine->types[type], error);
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

/* @count is NULL where the core type lacks the event. */
static void judge_event(struct pmc_check *check, const struct pmc_evidence *evidence, size_t type,
			enum pmc_role role, const struct pmc_count *count)
{
	for (enum pmc_check_pattern pattern = 0; pattern < PMC_CHECK_PATTERNS; pattern++) {
		struct pmc_check_row row = { .type = type, .role = role, .pattern = pattern };

		if (!pmc_judge_event(evidence, pattern, row.role, &row.judgement))
			continue;
		snprintf(row.subject, sizeof(row.subject), "%s", pmc_role_id(row.role));
		row.name = count ? count->name : NULL;
		row.sample = evidence->samples[pattern][row.role];
		if (!count)
			row.judgement.why = "this core has no such event";
		else if (check->cores[type].counted[pattern].pattern)
			pmc_doubt_missing(&row.judgement);
		else if (pattern != PMC_CHASE_L2 && !evidence->geometry.size[PMC_L3])
			row.judgement.why = "this core has no L3";
		else
			row.judgement.why =
				"that cache is under four times the size of the one before";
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

static bool counted_anywhere(const struct pmc_record *record, enum pmc_role role)
{
	for (size_t i = 0; i < record->counts->len; i++)
		if (pmc_record_count(record, i)->role == role)
			return true;
	return false;
}

void pmc_check_judge_events(struct pmc_check *check)
{
	if (pmc_is_guest(check->machine))
		pmc_check_say(
			check, PMC_NOT_CHECKED,
			"Not checked: the offcore-response events, whose filters a virtual machine lacks.");
	for (size_t type = 0; type < check->machine->type_count; type++) {
		const struct pmc_cpu_patterns *core = &check->cores[type];
		const struct pmc_count *counts[PMC_ROLE_COUNT] = { 0 };
		struct pmc_evidence evidence = {
			.geometry = core->geometry,
			.prefetchers = check->record->machine.prefetchers != PMC_NO,
		};

		if (!check->checked[type])
			continue;
		for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_COUNT; role++) {
			counts[role] = pmc_planned_count(check->record,
							 check->machine->types[type].name, role);
			for (enum pmc_check_pattern id = 0; id < PMC_CHECK_PATTERNS; id++)
				evidence.samples[id][role] = pmc_per_step_of(
					check->record, counts[role], &core->counted[id]);
		}
		for (enum pmc_role role = 0; role < PMC_ROLE_COUNT; role++)
			if (counted_anywhere(check->record, role))
				judge_event(check, &evidence, type, role, counts[role]);
		find_unclassified(check, &evidence, type);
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
	if (!first->counter)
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
