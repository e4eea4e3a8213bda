/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Errata, and other documented ways in which an event counts less than its name says. */
#ifndef PMC_LIB_INTEL_ERRATA_H
#define PMC_LIB_INTEL_ERRATA_H

#include "lib/common/notes.h"
#include "lib/core/encoding.h"

enum pmc_erratum_kind {
	ERRATUM_WARN,
	ERRATUM_SMT_LEAK, /* S. Eranian's "perf/x86: implement HT leak workaround", LKML, 2014 */
	ERRATUM_CAVEAT, /* no erratum: Intel's description of the event says so */
	ERRATUM_LISTED, /* would be on every report, as all count instructions; "pmcctl list" shows it */
	ERRATUM_SAMPLING, /* Linux answers it with a least period (hsw_limit_period, bdw_limit_period) */
	ERRATUM_COVERED, /* an erratum whose effect is known has all of its events */
	ERRATUM_L2_IDENTITY, /* of the three terms of "L1 miss = L2 hit + L2 miss", it touches only the hits */
};

struct pmc_erratum {
	uint64_t cores;
	const char *ids[2];
	unsigned int codes[10];
	const char *effect;
	enum pmc_erratum_kind kind;
};

extern const struct pmc_erratum pmc_errata[];
extern const size_t pmc_errata_count;

/* @fixed is the fixed counter that is used, or -1 for a general one with @selector. */
bool pmc_erratum_touches(const struct pmc_erratum *erratum, const struct pmc_core_type *type,
			 uint64_t selector, int fixed);

/*
 * Appends the ID of each erratum that can touch @encoding or, if that is NULL, any event of @type.
 * Those that need SMT are included only with @smt.
 */
int pmc_errata_ids(struct pmc_notes *ids, const struct pmc_core_type *type,
		   const struct pmc_encoding *encoding, bool smt);

#endif
