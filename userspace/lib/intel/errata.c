// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Errata. IDs and events are those of github.com/intel/perfmon, except where a row gives another
 * source. An effect is stated only where a public source describes it.
 */
#include "lib/intel/errata.h"

#include <stdio.h>
#include <string.h>

#include "lib/intel/model.h"
#include "lib/intel/selector.h"
#include "lib/common/text.h"

#define ANY_UMASK (1U << 16)
#define ANY_GENERAL (1U << 17)
#define ALL(event) ((event) | ANY_UMASK)
#define ONE(event, umask) PMC_CODE(event, umask)
#define MOST_NAMES 3

enum kind {
	WARN,
	SMT_LEAK, /* S. Eranian's "perf/x86: implement HT leak workaround", LKML, 2014 */
	CAVEAT, /* no erratum: Intel's description of the event says so */
	LISTED, /* would be on every report, as all count instructions; "pmcctl list" shows it */
	SAMPLING, /* Linux answers it with a least period (hsw_limit_period, bdw_limit_period) */
	COVERED, /* an erratum whose effect is known has all of its events */
	L2_IDENTITY, /* of the three terms of "L1 miss = L2 hit + L2 miss", it touches only the hits */
};

#define MEMORY_EVENTS { ALL(0xd0), ALL(0xd1), ALL(0xd2), ALL(0xd3) }
#define L3_EVENTS { ONE(0xd1, 0x04), ONE(0xd1, 0x20), ALL(0xd2), ONE(0xd3, 0x01) }
#define AFTER_OTHER_EVENTS "may be miscounted on a counter that last counted another event"
#define BRANCH_KINDS                                                          \
	{ ONE(0xc4, 0x00), ONE(0xc4, 0x7e), ONE(0xc4, 0x80), ONE(0xc4, 0xbf), \
	  ONE(0xc4, 0xc0), ONE(0xc4, 0xeb), ONE(0xc4, 0xf9), ONE(0xc4, 0xfb) }

static const struct erratum {
	uint64_t cores;
	const char *ids[2];
	unsigned int codes[10];
	const char *effect;
	enum kind kind;
} errata[] = {
	{ SANDY, { "BJ122" }, MEMORY_EVENTS, .kind = SMT_LEAK },
	{ IVY, { "BV98" }, MEMORY_EVENTS, .kind = SMT_LEAK },
	{ HASWELL, { "HSD29", "HSM30" }, MEMORY_EVENTS, .kind = SMT_LEAK },

	/* Linux works around these with dummy events (intel_pmu_nhm_workaround); we do not. */
	{ NEHALEM, { "AAK100", "AAP53" }, { ANY_GENERAL }, AFTER_OTHER_EVENTS },
	{ WESTMERE, { "BD53" }, { ANY_GENERAL }, AFTER_OTHER_EVENTS },
	/* pmu-tools, latego.py, which also has the workaround. */
	{ JKT,
	  { "BT241" },
	  { ONE(0xd1, 0x04), ONE(0xd1, 0x20), ALL(0xd2), ONE(0xd3, 0x01), ONE(0xd3, 0x04) },
	  "can undercount by orders of magnitude on Sandy Bridge-EP, even while identities hold; compare with read_l3_hit and read_l3_miss" },
	/* likwid, groups/haswell/FALSE_SHARE.txt, has the size. */
	{ HASWELL, { "HSD25", "HSM26" }, L3_EVENTS, "may undercount, by up to 40%" },
	{ HASWELL,
	  { "HSD74" },
	  { ONE(0xd1, 0x04), ONE(0xd1, 0x20), ONE(0xd2, 0x08), ONE(0xd3, 0x01) },
	  .kind = COVERED },
	{ HASWELL, { "HSD76" }, { ONE(0xd0, 0x21), ONE(0xd1, 0x02) }, .kind = L2_IDENTITY },
	{ BROADWELL, { "BDM35" }, { ONE(0xd0, 0x21), ONE(0xd1, 0x02) }, .kind = L2_IDENTITY },
	{ BROADWELL, { "BDM100" }, L3_EVENTS },
	{ BROADWELL, { "BDE70" }, { ONE(0xd1, 0x20), ALL(0xd3) } },
	{ SKYLAKE, { "SKL057" }, { ONE(0x2e, 0x41), ONE(0x2e, 0x4f) } },

	{ HASWELL, { "HSD11" }, { ONE(0xc0, 0x00) }, .kind = SAMPLING },
	{ HASWELL, { "HSD140" }, { ONE(0xc0, 0x00), ONE(0xc0, 0x01) } },
	{ HASWELL, { "HSD140", "HSD143" }, { PMC_FIXED_CODE(0) }, .kind = LISTED },
	{ HASWELL,
	  { "HSD25" },
	  { ONE(0xbc, 0x14), ONE(0xbc, 0x18), ONE(0xbc, 0x24), ONE(0xbc, 0x28) } },
	{ HASWELL, { "HSD30", "HSM31" }, { ONE(0xb1, 0x01), ONE(0xb1, 0x02) } },
	{ HASWELL, { "HSD56", "HSM57" }, { ONE(0xc1, 0x08), ONE(0xc1, 0x10) } },
	{ HASWELL, { "HSD61", "HSD62" }, { ALL(0x60) } },
	{ HASWELL, { "HSD65" }, { ONE(0xc8, 0x40), ONE(0xc9, 0x40) } },
	{ HASWELL,
	  { "HSD78", "HSM80" },
	  { ONE(0x24, 0x21), ONE(0x24, 0x27), ONE(0x24, 0x3f), ONE(0x24, 0xc1), ONE(0x24, 0xe1),
	    ONE(0x24, 0xe7), ONE(0x24, 0xff), ONE(0x60, 0x01), ONE(0xa3, 0x01), ONE(0xb0, 0x01) } },
	{ HASWELL, { "HSD135" }, { ONE(0x79, 0x02), ONE(0x9c, 0x01), ONE(0xa2, 0x01) } },
	{ HASWELL, { "HSD144" }, { ONE(0xb1, 0x01) } },
	{ HASWELL, { "HSM63" }, { ALL(0x60), ONE(0xa3, 0x01), ONE(0xa3, 0x05) } },
	{ HASWELL, { "HSM80" }, { ONE(0xa3, 0x05) } },
	{ BROADWELL, { "BDM11", "BDM55" }, { ONE(0xc0, 0x01) }, .kind = SAMPLING },
	{ BROADWELL, { "BDM30" }, { ONE(0xc1, 0x08), ONE(0xc1, 0x10) } },
	{ BROADWELL, { "BDM61" }, { ONE(0xc0, 0x00) } },
	{ BROADWELL, { "BDM69" }, { ALL(0x08), ALL(0x49), ALL(0x85), ALL(0xbc) } },
	{ BROADWELL, { "BDM76" }, { ALL(0x60) } },
	{ BROADWELL, { "BDM98" }, { ALL(0xbc) } },
	{ BROADWELL, { "BDW98" }, { ONE(0xc4, 0x04), ONE(0xc4, 0x40) } },
	{ SKYLAKE, { "SKL044" }, { ALL(0xc0) } },
	{ SKYLAKE, { "SKL089" }, { ONE(0xc3, 0x02) } },
	{ SKYLAKE, { "SKL091" }, { ALL(0xc0), ALL(0xc4) } },
	{ ADL_P, { "ADL038" }, { ONE(0x20, 0x08) } },
	{ MTL_E, { "MTL012" }, { ONE(0xc4, 0x00), ONE(0xc4, 0xf9) } },
	{ MTL_E, { "MTL013" }, BRANCH_KINDS },
	{ ARL_LP, { "ARL010" }, { ONE(0xc4, 0x00), ONE(0xc4, 0xf9) } },
	{ ARL_LP, { "ARL011" }, BRANCH_KINDS },
	{ SRF, { "SRF6" }, { ONE(0xc4, 0x00), ONE(0xc4, 0xf9) } },
	{ SRF, { "SRF7" }, BRANCH_KINDS },

	{ NHM_WSM, {}, { ONE(0xcb, 0x04) }, "leaves out L3 hits that needed a snoop", CAVEAT },
	{ SANDY | IVY | BROADWELL,
	  {},
	  { ONE(0xd1, 0x04) },
	  "leaves out L3 hits that needed a snoop (event 0xd2)",
	  CAVEAT },
	{ BROADWELL,
	  {},
	  { ONE(0xd1, 0x08) },
	  "does not see 256-bit loads, which all count as hits",
	  CAVEAT },
	{ GOLDMONT, {}, { ALL(0xd0), ALL(0xd1) }, "is documented only for use with PEBS", CAVEAT },
};

/* @fixed is the fixed counter that is used, or -1 for a general one with @selector. */
static bool touches(const struct erratum *erratum, const struct pmc_core_type *type,
		    uint64_t selector, int fixed)
{
	unsigned int code = selector & (PMC_SEL_EVENT | PMC_SEL_UMASK);

	if (!(erratum->cores & pmc_core_bit(type)))
		return false;
	if (fixed >= 0)
		code = (unsigned int)PMC_FIXED_CODE(fixed);
	for (size_t i = 0; i < PMC_COUNT_OF(erratum->codes) && erratum->codes[i]; i++) {
		unsigned int listed = erratum->codes[i];

		if (listed == ANY_GENERAL && fixed < 0)
			return true;
		if (listed == code || listed == ALL(code & PMC_SEL_EVENT))
			return true;
		/* The umasks of the load events are bits, which a raw code may combine. */
		if ((listed & PMC_SEL_EVENT) == 0xd1 && (code & PMC_SEL_EVENT) == 0xd1 &&
		    listed & code & PMC_SEL_UMASK)
			return true;
	}
	return false;
}

int pmc_errata_ids(struct pmc_notes *ids, const struct pmc_core_type *type,
		   const struct pmc_encoding *encoding, bool smt)
{
	int err = 0;

	for (const struct erratum *row = errata; row < errata + PMC_COUNT_OF(errata); row++) {
		if (!(row->cores & pmc_core_bit(type)) || (row->kind == SMT_LEAK && !smt))
			continue;
		if (encoding &&
		    (!encoding->present || !touches(row, type, encoding->config, encoding->fixed)))
			continue;
		for (size_t i = 0; !err && i < PMC_COUNT_OF(row->ids) && row->ids[i]; i++)
			err = pmc_notes_add(ids, "%s", row->ids[i]);
	}
	return err;
}

/* An event has the errata of the counter that it was given, which may not be its first choice. */
static bool touches_event(const struct erratum *erratum, const struct pmc_plan *plan,
			  const struct pmc_machine *machine, size_t event, size_t type)
{
	for (const struct pmc_plan_pass *pass = plan->passes; pass < plan->passes + plan->count;
	     pass++) {
		for (size_t i = 0; i < pass->count; i++) {
			const struct pmc_placement *at = &pass->on[type][i];

			if (pass->events[i] == event && at->used &&
			    touches(erratum, &machine->types[type], at->selector,
				    at->fixed ? (int)at->index : -1))
				return true;
		}
	}
	return false;
}

static bool is_counted_beside(const struct pmc_event_list *list, const struct pmc_event *event,
			      size_t type, enum pmc_role role)
{
	for (const struct pmc_event *other = list->events; other < list->events + list->count;
	     other++)
		if (other->on[type].role == role && other->user == event->user &&
		    other->kernel == event->kernel)
			return true;
	return false;
}

/* Why @erratum needs no warning for an event that it touches, or NULL. */
static const char *excuse(const struct erratum *erratum, const struct pmc_problem *problem,
			  const struct pmc_event *event, size_t type)
{
	if (problem->options.idle[type])
		return "only on a type of core that is not counted";
	if (erratum->kind == SAMPLING)
		return "only when sampled, which pmcctl does not do";
	if (erratum->kind == COVERED)
		return "as another warning says";
	if (erratum->kind == L2_IDENTITY && event->on[type].role == PMC_ROLE_L2_HIT &&
	    is_counted_beside(problem->list, event, type, PMC_ROLE_L1_MISS) &&
	    is_counted_beside(problem->list, event, type, PMC_ROLE_L2_MISS))
		return "which the identity 'L1 miss = L2 hit + L2 miss' would show";
	return NULL;
}

struct finding {
	size_t count;
	char events[256]; /* the first few */
	const char *excuse; /* NULL unless every event has one */
};

static struct finding find(const struct erratum *erratum, const struct pmc_plan *plan,
			   const struct pmc_problem *problem)
{
	struct finding found = {};
	bool excused = true;

	for (size_t i = 0; i < problem->list->count; i++) {
		const struct pmc_event *event = &problem->list->events[i];
		bool touched = false;

		for (size_t type = 0; type < problem->machine->type_count; type++) {
			if (!(erratum->cores & pmc_core_bit(&problem->machine->types[type])) ||
			    !touches_event(erratum, plan, problem->machine, i, type))
				continue;
			touched = true;
			found.excuse = excused ? excuse(erratum, problem, event, type) : NULL;
			excused = found.excuse;
		}
		if (touched && ++found.count <= MOST_NAMES)
			pmc_text_append(found.events, sizeof(found.events), "%s%s",
					*found.events ? ", " : "", event->text);
	}
	if (found.count > MOST_NAMES)
		pmc_text_append(found.events, sizeof(found.events), " and %zu more",
				found.count - MOST_NAMES);
	return found;
}

static int warn(struct pmc_plan *plan, const struct erratum *erratum, const struct finding *found)
{
	const char *events = found->events, *effect = erratum->effect ?: "may be miscounted";
	char ids[32];

	if (erratum->kind == CAVEAT)
		return pmc_notes_add(&plan->notes, "on this core %s %s", events, effect);
	snprintf(ids, sizeof(ids), "%s%s%s", erratum->ids[0], erratum->ids[1] ? "/" : "",
		 erratum->ids[1] ?: "");
	if (found->excuse)
		return pmc_notes_add(&plan->background, "erratum %s: %s %s, %s", ids, events,
				     effect, found->excuse);
	if (erratum->kind != SMT_LEAK)
		return pmc_notes_add(&plan->warnings, "erratum %s: %s %s", ids, events, effect);
	plan->smt_leak = true;
	return pmc_notes_add(
		&plan->warnings,
		"erratum %s: with SMT on, %s leak counts to the sibling thread, so counts per task, region or CPU can be too low or too high; turn SMT off (echo off > /sys/devices/system/cpu/smt/control), or add up both siblings (-a --per-core)",
		ids, events);
}

int pmc_errata_warn(struct pmc_plan *plan, const struct pmc_problem *problem)
{
	int err = 0;

	for (const struct erratum *row = errata; !err && row < errata + PMC_COUNT_OF(errata);
	     row++) {
		struct finding found;

		if (row->kind == LISTED || (row->kind == SMT_LEAK && !problem->machine->smt))
			continue;
		found = find(row, plan, problem);
		if (found.count)
			err = warn(plan, row, &found);
	}
	return err;
}
