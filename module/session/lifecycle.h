/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Starting and stopping a pass. Everything here needs the session lock. */
#ifndef PMC_LIFECYCLE_H
#define PMC_LIFECYCLE_H

#include "pass/pass.h"

struct pmc_pass_state *pmc_pass_start(struct pmc_request *request);
int pmc_pass_add_regions(struct pmc_pass_state *pass);
void pmc_pass_stop(struct pmc_pass_state *pass);
void pmc_pass_destroy(struct pmc_pass_state *pass);

#endif
