// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Warns of what differed between the machines and the conditions of two measurements. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/compare.h"
#include "lib/common/text.h"

/* Measurements over a time are taken to be equally long within this fraction. */
#define SAME_DURATION 0.02

static const char *on_or_off(enum pmc_tristate state)
{
	return state == PMC_UNKNOWN ? NULL : state == PMC_YES ? "on" : "off";
}

static void check_fact(struct pmc_sentences *to, const char *what, const char *a, const char *b)
{
	if (a && b && strcmp(a, b))
		pmc_say(to, "%s: %s in one measurement, %s in another", what, a, b);
}

static const char *prefetch_state(const struct pmc_record_machine *machine)
{
	return machine->prefetchers_partly ? "partly off" : on_or_off(machine->prefetchers);
}

static const struct pmc_prefetch_value *prefetch_value(const struct pmc_record_machine *machine,
						       size_t i)
{
	return &g_array_index(machine->prefetch_values, struct pmc_prefetch_value, i);
}

/* NULL if @core_type has none. */
static const char *prefetch_values(const struct pmc_record_machine *machine, const char *core_type,
				   char *text, size_t size)
{
	*text = '\0';
	for (size_t i = 0; i < machine->prefetch_values->len; i++)
		if (!g_strcmp0(prefetch_value(machine, i)->core_type, core_type))
			pmc_text_append(text, size, "%s0x%" PRIx64, *text ? " and " : "",
					prefetch_value(machine, i)->value);
	return *text ? text : NULL;
}

static void check_prefetchers(struct pmc_sentences *to, const struct pmc_record_machine *a,
			      const struct pmc_record_machine *b)
{
	check_fact(to, "the prefetchers differ", prefetch_state(a), prefetch_state(b));
	for (size_t i = 0; i < a->prefetch_values->len; i++) {
		const char *core_type = prefetch_value(a, i)->core_type;
		char what[128], one[256], other[256];

		snprintf(what, sizeof(what), "the prefetchers' control register differs%s%.64s",
			 core_type ? " on " : "", core_type ?: "");
		check_fact(to, what, prefetch_values(a, core_type, one, sizeof(one)),
			   prefetch_values(b, core_type, other, sizeof(other)));
	}
}

/* The length of a pass, if the user chose it; 0 if it is how long a command took. */
static double chosen_time(const struct pmc_record *record)
{
	if (record->pass_duration || record->command || record->tool)
		return record->pass_duration;
	return pmc_record_pass_seconds(record);
}

static void check_vendors(struct pmc_sentences *to, const struct pmc_record *a,
			  const struct pmc_record *b)
{
	if (!pmc_vendors_differ(a, b))
		return;
	if (pmc_record_vendor(a) && pmc_record_vendor(b))
		pmc_say(to,
			"the vendors differ, so a change may come from the definitions alone: AMD's miss rates and MPKI are of lines filled for loads and stores, Intel's of retired loads, and other names may count different things too");
	else
		pmc_say(to,
			"one measurement is from AMD, and another shows no vendor and was read as Intel's; if both are from AMD, give --cpu");
}

/* All that is known of some imports is that they are AMD's. */
static const char *brand_of(const struct pmc_record_machine *machine)
{
	return g_strcmp0(machine->cpu, PMC_SOME_ZEN) ? machine->cpu : NULL;
}

void pmc_compare_machines(struct pmc_sentences *to, const struct pmc_record *first,
			  const struct pmc_record *other)
{
	const struct pmc_record_machine *a = &first->machine, *b = &other->machine;
	double time_a = chosen_time(first), time_b = chosen_time(other);

	check_vendors(to, first, other);
	check_fact(to, "the CPUs differ", brand_of(a), brand_of(b));
	if (!brand_of(a) || !brand_of(b) || !strcmp(a->cpu, b->cpu)) {
		check_fact(to, "the CPU models differ", a->model, b->model);
		check_fact(to, "the microcode differs", a->microcode, b->microcode);
	}
	check_fact(to, "SMT differs", on_or_off(a->smt), on_or_off(b->smt));
	check_prefetchers(to, a, b);
	check_fact(to, "emulation differs", on_or_off(a->emulated), on_or_off(b->emulated));
	if (time_a && time_b && fabs(time_a - time_b) > SAME_DURATION * time_a)
		pmc_say(to, "the counting times differ, so compare the rates and not the counts");
}
