/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From the texts of --probe to probes that are attached. */
#ifndef PMC_MEASURE_PROBES_H
#define PMC_MEASURE_PROBES_H

#include "lib/device/pmu.h"
#include "output/sentences.h"

/* Fills @specs, of struct pmc_probe_spec, with what @texts name or match on the running kernel. */
int pmc_probes_find(GArray *specs, const GPtrArray *texts, struct pmc_sentences *warnings,
		    struct pmc_error *error);
/* For all the session's passes. -EINTR if a signal that we block asks us to end meanwhile. */
int pmc_probes_attach(struct pmc_pmu *pmu, const GArray *specs, uint32_t max_calls,
		      struct pmc_sentences *warnings, struct pmc_error *error);

#endif
