/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Regions made of stock kernel functions, from entry to return. */
#ifndef PMC_PROBE_H
#define PMC_PROBE_H

#include "pass.h"

int pmc_probes_permitted(struct pmc_failure *failure);
int pmc_probes_prepare(struct pmc_pass_state *pass, const struct pmc_request *request);
int pmc_probes_start(struct pmc_pass_state *pass, struct pmc_request *request);
void pmc_probes_verify(struct pmc_pass_state *pass);
void pmc_probes_stop(struct pmc_pass_state *pass);
void pmc_probes_describe(struct pmc_pass_state *pass, u64 ticket, bool reset,
			 struct pmc_region_info *info);

#endif
