/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One event as one core type counts it: its code, its role and its counters. */
#ifndef PMC_LIB_CORE_ENCODING_H
#define PMC_LIB_CORE_ENCODING_H

#include "lib/core/role.h"
#include "lib/machine/machine.h"

#define PMC_EVENT_NAME_MAX 128

/* Nothing else but @absence is set unless @present is. */
struct pmc_encoding {
	bool present; /* false: this core lacks it, so it is "not measured" there */
	char name[PMC_EVENT_NAME_MAX]; /* this core's name for the code; "" if it has none */
	enum pmc_role role;
	uint64_t config; /* the selector without its ring and enable bits */
	uint32_t counters; /* the general counters that can count it, perhaps none */
	int fixed; /* the fixed counter that can, or -1 */
	uint64_t offcore; /* the response filter; 0 for other events */
	bool paired; /* it needs an even counter, and the next for the merge event */
	bool first_slot; /* only MSR 0x1a6 can hold @offcore, and @config is its code */
	uint64_t frontend; /* the front-end filter; 0 for other events */
	const char *absence; /* why a generic name is not measured here, or NULL */
};

#endif
