/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Measuring what an empty region counts. Everything here needs the session lock. */
#ifndef PMC_OVERHEAD_H
#define PMC_OVERHEAD_H

#include "region/region.h"

/* How a source makes calls that count nothing but its overhead. */
struct pmc_empty_calls {
	enum pmc_region_kind kind, outer_kind;
	void (*empty)(void);
	/* The same inside pmc_outer_region, which then shows the whole cost of an inner call. */
	void (*outer)(void);
};

extern struct pmc_region pmc_outer_region;

void pmc_overhead_measure(struct pmc_pass_state *pass, const struct pmc_empty_calls *calls,
			  struct pmc_region *region);
/* Defined in another file than its callers, which could otherwise take it to have no effect. */
void pmc_empty_function(void);

#endif
