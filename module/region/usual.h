/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the two ends of the usual call are made of, for call sites and for probes. */
#ifndef PMC_USUAL_H
#define PMC_USUAL_H

#include <linux/jiffies.h>
#include <pmcctl/thread.h>

#include "pass/cpu.h"
#include "region/region.h"

void pmc_record_rest(struct pmc_part *part, const struct pmc_start *start, u32 first);

static __always_inline void pmc_count_as_begun(struct pmc_start *start)
{
	start->token = __this_cpu_read(pmc_cpu.token);
	start->began = jiffies;
	__this_cpu_inc(pmc_cpu.begun);
}

/* A longer call could have wrapped a counter, and two readings cannot show that. */
static __always_inline bool pmc_is_too_long(const struct pmc_cpu *cpu,
					    const struct pmc_start *start)
{
	return jiffies - start->began > cpu->longest_call;
}

static __always_inline void pmc_count_as_ended(struct pmc_cpu *cpu, struct pmc_start *start)
{
	start->token = 0;
	cpu->token++;
	if (unlikely(cpu->page))
		READ_ONCE(cpu->page)->state.ended[PMC_REGION_KERNEL]++;
}

static __always_inline void pmc_record_unbroken(struct pmc_cpu *cpu, struct pmc_part *part,
						struct pmc_start *start)
{
	const u64 *at_begin = start->values, *at_end = start->at_end;
	s64 position = cpu->steps[0];

	pmc_count_as_ended(cpu, start);
	part->calls++;
#pragma GCC unroll 16
	for (u32 i = 0; i < ARRAY_SIZE(start->at_end); i++) {
		struct pmc_tally *tally = &part->counts[i];
		u64 count = at_end[position] - at_begin[position];

		tally->sum += count;
		/* One test finds a new least, a new greatest, and a counter that wrapped. */
		if (unlikely(count - tally->min >= tally->span)) {
			pmc_record_rest(part, start, i);
			return;
		}
		position += cpu->steps[i + 1];
		if (position < 0)
			return;
	}
}

#endif
