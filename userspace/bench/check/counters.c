// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The check of each counter: what it counts in the L1 chase, and the verdict on that. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/check/check.h"
#include "lib/intel/constraint.h"
#include "lib/intel/model.h"
#include "lib/core/selector.h"

#define FIXED 32 /* the bit of fixed counter 0 */
#define CYCLES (FIXED + 1)
#define SLOTS (FIXED + 3)
#define RETIRING (FIXED + 6)
#define INSTRUCTIONS_RETIRED 0xc0
/* The chase has no certain number of slots lost to bad speculation or the front end. */
#define ANSWERED (((2ULL << SLOTS) - 1) | 1ULL << RETIRING)

/* Slots in a cycle: Pipeline_Width in perfmon's TMA_Metrics-full.csv. */
static const struct {
	uint64_t cores;
	unsigned int slots;
} widths[] = { { ICELAKE, 5 }, { GOLDEN, 6 }, { LION, 8 } };

static uint64_t usable_counters(const struct pmc_core_type *type)
{
	return type->general | (uint64_t)type->fixed << FIXED;
}

static struct pmc_check_row counter_row(size_t type, unsigned int bit)
{
	static const enum pmc_role fixed_roles[FIXED] = { PMC_ROLE_INSTRUCTIONS, PMC_ROLE_CYCLES,
							  PMC_ROLE_REF_CYCLES };
	struct pmc_check_row row = { .type = type, .counter = true, .bit = bit };

	row.pattern = PMC_CHASE_L1;
	row.role = bit < FIXED ? PMC_ROLE_INSTRUCTIONS : fixed_roles[bit - FIXED];
	snprintf(row.subject, sizeof(row.subject), "%scounter %u", bit < FIXED ? "" : "fixed ",
		 bit % FIXED);
	return row;
}

/* Some counters work only if they count the kernel too. */
static bool needs_kernel(const struct pmc_machine *machine, unsigned int bit)
{
	for (size_t i = 0; bit < FIXED && i < machine->type_count; i++) {
		const struct pmc_core_type *type = &machine->types[i];
		uint32_t in_user_mode = pmc_constraint_counters(type, INSTRUCTIONS_RETIRED, false);

		if ((type->general & ~in_user_mode) >> bit & 1)
			return true;
	}
	return false;
}

static int add_counter_event(struct pmc_event_list *list, const struct pmc_machine *machine,
			     unsigned int bit, struct pmc_error *error)
{
	struct pmc_check_row row = counter_row(0, bit);
	const char *rings = needs_kernel(machine, bit) ? "" : "u";
	int index =
		pmc_events_add_role(list, machine, row.role ?: PMC_ROLE_INSTRUCTIONS, rings, error);
	struct pmc_event *event;

	if (index < 0)
		return index;
	event = &list->events[index];
	free(event->text);
	event->text = pmc_need(strdup(row.subject));
	for (size_t type = 0; type < machine->type_count; type++) {
		struct pmc_encoding *encoding = &event->on[type];

		if (!row.role)
			*encoding = (struct pmc_encoding){ .present = true,
							   .config = PMC_FIXED_CODE(bit - FIXED) };
		encoding->counters = bit < FIXED ? 1U << bit : 0;
		encoding->fixed = bit < FIXED ? -1 : (int)(bit - FIXED);
		if (!(usable_counters(&machine->types[type]) >> bit & 1))
			*encoding = (struct pmc_encoding){ .present = false };
	}
	return 0;
}

/*
 * The module found its limit without the counters from slots up, so with a limit those go alone
 * too. The rest come last, which makes theirs the record to keep.
 */
uint64_t pmc_check_next_counters(const struct pmc_machine *machine, uint64_t done, uint64_t crowded)
{
	uint64_t left = 0, alone = crowded ? crowded | ~0ULL << SLOTS : 0;

	for (size_t type = 0; type < machine->type_count; type++)
		left |= usable_counters(&machine->types[type]) & ANSWERED & ~done;
	alone &= left;
	return alone ? alone & -alone : left;
}

int pmc_check_counter_events(struct pmc_event_list *list, const struct pmc_machine *machine,
			     uint64_t counters, struct pmc_error *error)
{
	int err = 0;

	for (unsigned int bit = 0; !err && bit < PMC_CHECK_COUNTERS; bit++)
		if (counters >> bit & 1)
			err = add_counter_event(list, machine, bit, error);
	return err;
}

void pmc_check_sample_counters(struct pmc_check *check)
{
	for (size_t type = 0; type < check->machine->type_count; type++) {
		for (unsigned int bit = 0; check->checked[type] && bit < PMC_CHECK_COUNTERS;
		     bit++) {
			struct pmc_check_row row = counter_row(type, bit);
			const struct pmc_count *count = pmc_record_find_count(
				check->record, row.subject, check->machine->types[type].name);

			if (count)
				check->counters[type][bit] =
					pmc_per_step_of(check->record, count,
							&check->cores[type].counted[row.pattern]);
		}
	}
}

static void judge_slots(const struct pmc_check *check, struct pmc_check_row *row)
{
	const struct pmc_machine *machine = check->machine;
	unsigned int width = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
		if (widths[i].cores & pmc_core_bit(&machine->types[row->type]))
			width = widths[i].slots;
	/* A guest cannot see whether its host has SMT on. */
	pmc_judge_slots(&row->sample, &check->counters[row->type][CYCLES], width,
			machine->smt || machine->hypervisor, &row->judgement);
}

static void judge_counter(struct pmc_check *check, uint64_t held, struct pmc_check_row *row)
{
	const struct pmc_core_type *type = &check->machine->types[row->type];

	row->sample = check->counters[row->type][row->bit];
	if (row->bit == SLOTS)
		judge_slots(check, row);
	else if (row->bit == RETIRING)
		pmc_judge_retiring(&row->sample, &row->judgement);
	else
		pmc_judge_counter(&row->sample, row->role, needs_kernel(check->machine, row->bit),
				  &row->judgement);
	if (held >> row->bit & 1)
		row->judgement.why = "firmware or another tool has it enabled";
	else if (!(usable_counters(type) >> row->bit & 1))
		row->judgement.why = type->avoided_why;
	else if (!(ANSWERED >> row->bit & 1))
		row->judgement.why = "no pattern has a known answer for what it counts";
	else
		pmc_doubt_missing(&row->judgement);
}

static void name_limit(struct pmc_check *check, uint64_t crowded)
{
	g_autoptr(GString) text = g_string_new(
		"This machine has a limit on counters at once, as when a hypervisor keeps one. Checked alone, and left out of plans");
	const char *lead = ":";

	for (unsigned int bit = 0; bit < PMC_CHECK_COUNTERS; bit++) {
		struct pmc_check_row row = counter_row(0, bit);

		if (crowded >> bit & 1) {
			g_string_append_printf(text, "%s %s", lead, row.subject);
			lead = ",";
		}
	}
	g_string_append_c(text, '.');
	pmc_check_say(check, PMC_NOT_CHECKED, text->str);
}

void pmc_check_judge_counters(struct pmc_check *check, uint64_t held, uint64_t dead,
			      uint64_t crowded)
{
	size_t first = check->n_rows;

	dead &= ~crowded;
	for (size_t type = 0; type < check->machine->type_count; type++) {
		const struct pmc_core_type *core = &check->machine->types[type];

		for (unsigned int bit = 0; check->checked[type] && bit < PMC_CHECK_COUNTERS;
		     bit++) {
			struct pmc_check_row *row = &check->rows[check->n_rows];

			if (!((usable_counters(core) | core->avoided) >> bit & 1))
				continue;
			check->n_rows++;
			*row = counter_row(type, bit);
			judge_counter(check, held, row);
			/* The module's mask is of all core types; this tells which it meant. */
			if (row->judgement.verdict == PMC_FAIL) {
				dead &= ~(1ULL << bit);
				crowded &= ~(1ULL << bit);
			}
		}
	}
	if (crowded)
		name_limit(check, crowded);
	for (size_t i = first; i < check->n_rows; i++) {
		struct pmc_judgement *judgement = &check->rows[i].judgement;

		if (dead >> check->rows[i].bit & 1 && judgement->verdict != PMC_NOT_CHECKED) {
			judgement->verdict = PMC_FAIL;
			judgement->why = "it did not advance when the module tried it";
		}
	}
}

void pmc_check_hold_failed(const struct pmc_check *check, struct pmc_plan_options *options)
{
	for (size_t i = 0; i < check->n_rows; i++) {
		const struct pmc_check_row *row = &check->rows[i];
		uint32_t *held = row->bit < FIXED ? options->held_general : options->held_fixed;

		if (row->counter && row->judgement.verdict == PMC_FAIL)
			held[row->type] |= 1U << row->bit % FIXED;
	}
}
