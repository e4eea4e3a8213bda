/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Letting one process use rdpmc, in the way that perf does. */
#ifndef PMC_GRANT_H
#define PMC_GRANT_H

#include <linux/cpumask.h>
#include <linux/mm_types.h>

/* Linux sets CR4.PCE when a CPU loads an address space in which this is not 0. */
static inline atomic_t *pmc_grants_of(struct mm_struct *mm)
{
	return &mm->context.perf_rdpmc_allowed;
}

int pmc_grant_refresh(void);
void pmc_grant_prepare(struct cpumask *dirty);
void pmc_grant_prepare_here(struct mm_struct *granted);

#endif
