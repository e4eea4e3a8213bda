/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The scheduler's tracepoints, through which a pass sees tasks come, go and switch. */
#ifndef PMC_TRACING_H
#define PMC_TRACING_H

#include "pass/pass.h"

void pmc_tracing_init(struct pmc_pass_state *pass);
int pmc_tracing_attach(struct pmc_pass_state *pass);
void pmc_tracing_detach(struct pmc_pass_state *pass);

#endif
