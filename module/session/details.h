/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading the details of calls out of a pass's stores. All but delivery needs the session lock. */
#ifndef PMC_SESSION_DETAILS_H
#define PMC_SESSION_DETAILS_H

#include "pass/pass.h"
#include "session/sections.h"

/* The sum of all stores. With @wanted false, a reset discards them. */
struct pmc_detail_readout {
	bool wanted;
	u32 nr_regions;
	struct pmc_details_summary summary;
	u32 *regions; /* by slot: 1 + its place in this read, or 0 */
	u64 *bins;
	void *paths, *rows;
	size_t bins_size, paths_size, rows_size;
};

void pmc_details_reserve(struct pmc_detail_readout *out, struct pmc_pass_state *pass, u32 nr_cpus,
			 struct pmc_results *results);
int pmc_details_make_room(struct pmc_detail_readout *out, struct pmc_pass_state *pass, bool reset);
void pmc_details_collect(struct pmc_detail_readout *out, struct pmc_pass_state *pass,
			 struct pmc_share *share, bool reset);
int pmc_details_finish(struct pmc_detail_readout *out, struct pmc_pass_state *pass, bool reset);
int pmc_details_deliver(const struct pmc_detail_readout *out, struct pmc_results *results);
void pmc_detail_readout_free(struct pmc_detail_readout *out);

#endif
