// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The check: each event of each core type against a known answer, and the verdict on the whole. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/check.h"
#include "bench/topology.h"
#include "lib/intel/errata.h"
#include "lib/common/text.h"
#include "output/number.h"

#define MAX_ROWS (PMC_MAX_TYPES * (PMC_CHECK_COUNTERS + PMC_ROLE_COUNT * PMC_KNOWN_PATTERNS))

int pmc_check_init(struct pmc_check *check, const struct pmc_machine *machine,
		   const struct pmc_cpu_list *cpus, struct pmc_error *error)
{
	*check = (struct pmc_check){ .machine = machine };
	check->rows = calloc(MAX_ROWS, sizeof(*check->rows));
	if (!check->rows)
		return pmc_fail(error, -ENOMEM, "out of memory");
	for (size_t type = 0; type < machine->type_count; type++) {
		int cpu = pmc_choose_cpu(machine, cpus, type), err;

		if (cpu < 0) {
			check->out_of_memory |= !!pmc_notes_add(
				&check->doubts, "Not checked: none of the CPUs has core type %s.",
				machine->types[type].name);
			continue;
		}
		err = pmc_known_init(&check->cores[type], cpu, &machine->types[type], error);
		if (err)
			return err;
		check->checked[type] = true;
	}
	return 0;
}

void pmc_check_free(struct pmc_check *check)
{
	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		pmc_known_free(&check->cores[type]);
	free(check->rows);
	pmc_notes_free(&check->failures);
	pmc_notes_free(&check->doubts);
	if (check->record)
		pmc_record_free(check->record);
}

/* @count is NULL where the core type lacks the event. */
static void judge_event(struct pmc_check *check, const struct pmc_evidence *evidence, size_t type,
			enum pmc_role role, const struct pmc_count *count)
{
	for (enum pmc_known pattern = 0; pattern < PMC_KNOWN_PATTERNS; pattern++) {
		struct pmc_check_row row = { .type = type, .role = role, .pattern = pattern };

		if (!pmc_judge_event(evidence, pattern, row.role, &row.judgement))
			continue;
		snprintf(row.subject, sizeof(row.subject), "%s", pmc_role_id(row.role));
		row.name = count ? count->name : NULL;
		row.sample = evidence->samples[pattern][row.role];
		if (!count)
			row.judgement.why = "this core has no such event";
		else if (check->cores[type].trials[pattern].pattern)
			pmc_doubt_missing(&row.judgement);
		else if (pattern != PMC_KNOWN_L2 && !evidence->geometry.size[PMC_L3])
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
	const struct pmc_seen *seen = evidence->samples[PMC_KNOWN_L1];
	const struct pmc_seen *loads = &seen[PMC_ROLE_ALL_LOADS];
	double classified =
		seen[PMC_ROLE_L1_HIT].max + seen[PMC_ROLE_FB_HIT].max + seen[PMC_ROLE_L1_MISS].max;
	char text[PMC_CHECK_SENTENCE], cores[32];

	if (loads->min <= 0 || !seen[PMC_ROLE_L1_HIT].measured || seen[PMC_ROLE_L1_HIT].disturbed ||
	    !seen[PMC_ROLE_L1_MISS].measured || classified >= 0.85 * loads->min)
		return;
	snprintf(
		text, sizeof(text),
		"%.0f%% of the loads of %s%s are unclassified: in all_loads, but in none of l1_hit, fb_hit and l1_miss.",
		100 * (1 - classified / loads->min), pmc_known_name(PMC_KNOWN_L1),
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
		const struct pmc_known_core *core = &check->cores[type];
		const struct pmc_count *counts[PMC_ROLE_COUNT] = { 0 };
		struct pmc_evidence evidence = {
			.geometry = core->geometry,
			.prefetchers = check->record->machine.prefetchers != PMC_NO,
		};

		if (!check->checked[type])
			continue;
		for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_COUNT; role++) {
			counts[role] = pmc_find_role(check->record,
						     check->machine->types[type].name, role);
			for (enum pmc_known known = 0; known < PMC_KNOWN_PATTERNS; known++)
				evidence.samples[known][role] = pmc_known_sample(
					check->record, counts[role], &core->trials[known]);
		}
		for (enum pmc_role role = 0; role < PMC_ROLE_COUNT; role++)
			if (counted_anywhere(check->record, role))
				judge_event(check, &evidence, type, role, counts[role]);
		find_unclassified(check, &evidence, type);
	}
}

void pmc_check_say(struct pmc_check *check, enum pmc_verdict verdict, const char *text)
{
	struct pmc_notes *notes = verdict == PMC_FAIL ? &check->failures : &check->doubts;

	check->verdict = MAX(check->verdict, verdict);
	check->out_of_memory |= !!pmc_notes_add(notes, "%s", text);
}

double pmc_check_per_call(const struct pmc_check *check, const struct pmc_check_row *row,
			  double per_step)
{
	return round(per_step * (double)check->cores[row->type].trials[row->pattern].steps);
}

static bool same_subject(const struct pmc_check_row *a, const struct pmc_check_row *b)
{
	return a->type == b->type && !strcmp(a->subject, b->subject);
}

static void append_errata(char *text, struct pmc_check *check, const struct pmc_check_row *row)
{
	const struct pmc_core_type *type = &check->machine->types[row->type];
	struct pmc_encoding encoding;
	struct pmc_notes ids = { 0 };

	if (!pmc_role_encode(type, row->role, &encoding))
		return;
	check->out_of_memory |= !!pmc_errata_ids(&ids, type, &encoding, check->machine->smt);
	for (size_t i = 0; i < ids.count; i++)
		pmc_text_append(text, PMC_CHECK_SENTENCE, "%s%s%s",
				i ? ", " : " Errata of this event: ", ids.lines[i],
				i + 1 == ids.count ? "." : "");
	pmc_notes_free(&ids);
}

/* One sentence for the rows of one subject, which follow each other. */
static void name_failure(struct pmc_check *check, const struct pmc_check_row *first)
{
	char text[PMC_CHECK_SENTENCE] = "", cores[32], seen[PMC_NUMBER_SIZE],
	     expected[PMC_NUMBER_SIZE];
	const struct pmc_check_row *row, *end = check->rows + check->n_rows;
	const char *lead = " counted";

	pmc_text_append(text, sizeof(text), "%s", first->subject);
	if (first->name)
		pmc_text_append(text, sizeof(text), " (%s)", first->name);
	pmc_text_append(text, sizeof(text), "%s", on_cores(cores, check, first->type));
	for (row = first; row < end && same_subject(row, first); row++) {
		if (row->judgement.verdict != PMC_FAIL)
			continue;
		pmc_format_count(seen, (uint64_t)pmc_check_per_call(check, row, row->sample.mean));
		pmc_format_count(expected,
				 (uint64_t)pmc_check_per_call(check, row, row->judgement.expected));
		pmc_text_append(text, sizeof(text), "%s %s for %s in %s", lead, seen, expected,
				pmc_known_name(row->pattern));
		lead = ",";
	}
	if (first->judgement.why)
		pmc_text_append(text, sizeof(text), "; %s", first->judgement.why);
	pmc_text_append(text, sizeof(text), ".");
	if (!first->counter)
		append_errata(text, check, first);
	pmc_check_say(check, PMC_FAIL, text);
}

static void name_doubt(struct pmc_check *check, const struct pmc_check_row *row)
{
	bool skipped = row->judgement.verdict == PMC_NOT_CHECKED;
	bool of_pattern = !row->counter &&
			  (!skipped || !check->cores[row->type].trials[row->pattern].pattern);
	char text[PMC_CHECK_SENTENCE], cores[32];
	size_t length;

	/* The table says which events a core lacks. */
	if (!row->counter && !of_pattern)
		return;
	length = strlen(row->judgement.why);
	snprintf(text, sizeof(text), "%s: %s%s: %s%s", skipped ? "Not checked" : "Inconclusive",
		 of_pattern ? pmc_known_name(row->pattern) : row->subject,
		 on_cores(cores, check, row->type), row->judgement.why,
		 row->judgement.why[length - 1] == '.' ? "" : ".");
	pmc_check_say(check, row->judgement.verdict, text);
}

int pmc_check_conclude(struct pmc_check *check, struct pmc_error *error)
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
	return check->out_of_memory ? pmc_fail(error, -ENOMEM, "out of memory") : 0;
}
