/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whose CPU a record was counted on. */
#ifndef PMC_RECORD_VENDOR_H
#define PMC_RECORD_VENDOR_H

#include "record/record.h"

/* The brand of a CPU that only another tool's event names have shown to be AMD's. */
#define PMC_SOME_ZEN "AMD Zen"

enum pmc_record_vendor {
	PMC_NO_SIGN_OF_VENDOR,
	PMC_FROM_INTEL,
	PMC_FROM_AMD,
};

/* By the roles that only one vendor's events have, or else by the machine. */
enum pmc_record_vendor pmc_record_vendor(const struct pmc_record *record);
/* Whether it has events of AMD's caches, so that a report must say what their rates are. */
bool pmc_record_counts_fills(const struct pmc_record *record);

#endif
