/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The sources of regions: what each does as a pass starts, is read and stops. Calls do not come
 * this way. Each source gives them straight to the two ends of a region, in region.c.
 */
#ifndef PMC_SOURCE_H
#define PMC_SOURCE_H

#include "pass/pass.h"

/* Any operation but the first may be NULL. All run under the session lock. */
struct pmc_source {
	/* Whether it needs regions from the start of the pass. Otherwise they may be added later. */
	bool (*has_regions)(const struct pmc_request *request);
	/* Only if it has regions, and before any call can fill the pool. */
	int (*prepare)(struct pmc_pass_state *pass, const struct pmc_request *request);
	/* Once the CPUs count regions, whichever source needed them. Fails only if prepared. */
	int (*start)(struct pmc_pass_state *pass, struct pmc_failure *failure);
	/* Before each read and before the pass stops, to add calls that were recorded elsewhere. */
	void (*collect)(struct pmc_pass_state *pass);
	/* After a read that has started the counts again. */
	void (*reset)(struct pmc_pass_state *pass);
	/* With each read, to find out whether calls have gone unseen. */
	void (*verify)(struct pmc_pass_state *pass);
	/* For every pass, however far it got, once no CPU counts. It may still be read. */
	void (*stop)(struct pmc_pass_state *pass);
};

extern const struct pmc_source pmc_kernel_source, pmc_probe_source, pmc_user_source;

/* Each does that operation for every source, up to the first that fails. */
bool pmc_sources_have_regions(const struct pmc_request *request);
int pmc_sources_prepare(struct pmc_pass_state *pass, const struct pmc_request *request);
int pmc_sources_start(struct pmc_pass_state *pass, struct pmc_failure *failure);
void pmc_sources_collect(struct pmc_pass_state *pass);
void pmc_sources_reset(struct pmc_pass_state *pass);
void pmc_sources_verify(struct pmc_pass_state *pass);
void pmc_sources_stop(struct pmc_pass_state *pass);

#endif
