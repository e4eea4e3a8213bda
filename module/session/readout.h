/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading a pass's results. */
#ifndef PMC_READOUT_H
#define PMC_READOUT_H

#include "session/details.h"
#include "session/parts.h"

/* A copy of the results that stands alone, so that no lock is held while user memory is written. */
struct pmc_readout {
	struct pmc_layout layout;
	u32 nr_cpus, nr_regions;
	struct pmc_cpu_counts *cpus; /* by turn, then CPU */
	struct pmc_region_info *regions;
	void *blocks; /* by CPU, then region */
	struct pmc_detail_readout details;
	struct pmc_part_readout parts;
	bool has_probes;
	u64 missed_calls;
	struct pmc_results results; /* begun by the caller */
};

/* These two need the session lock. */
int pmc_readout_take(struct pmc_readout *readout, struct pmc_pass_state *pass,
		     struct pmc_read *request);
void pmc_readout_restart(struct pmc_pass_state *pass);

int pmc_readout_check_room(const struct pmc_readout *readout, const struct pmc_read *request);
int pmc_readout_deliver(struct pmc_readout *readout, struct pmc_read *request);
void pmc_readout_free(struct pmc_readout *readout);

#endif
