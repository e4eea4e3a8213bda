/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The stores of a pass that keeps details of calls, and the stacks of its tasks' open calls. */
#ifndef PMC_DETAILS_H
#define PMC_DETAILS_H

#include "pass/pass.h"

/* In a path, in place of a slot: where a call began whose region is not known until it ends. */
#define PMC_SITE_KEY BIT(31)

size_t pmc_store_size(const struct pmc_store_shape *shape);
int pmc_details_prepare(struct pmc_pass_state *pass, struct pmc_failure *failure);
int pmc_details_add_cpu(struct pmc_pass_state *pass, struct pmc_share *share);
void pmc_details_free(struct pmc_pass_state *pass);

static inline bool pmc_has_stack(const struct pmc_store *store)
{
	return store->bottom != store->last;
}

/* These need interrupts off. */
bool pmc_stack_take(struct pmc_pass_state *pass, struct pmc_store *store);
void pmc_stack_use(struct pmc_store *store, struct pmc_frame *bottom, struct pmc_frame *top);
void pmc_stack_free(struct pmc_pass_state *pass, struct pmc_frame *bottom, struct pmc_frame *top);

#endif
