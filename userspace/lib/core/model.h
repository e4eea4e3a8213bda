/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A core that pmcctl knows, whoever makes it. */
#ifndef PMC_LIB_CORE_MODEL_H
#define PMC_LIB_CORE_MODEL_H

#include <pmcctl/uapi.h>

#include "lib/core/selector.h"
#include "lib/machine/machine.h"

/*
 * Each core has a bit, so that a row of any table can name the cores it holds for. Intel's are
 * below 48, and AMD's from there on. These two are for the models that pmcctl does not know.
 */
#define UNKNOWN_ZEN (1ULL << 62)
#define UNKNOWN_CORE (1ULL << 63)

struct pmc_model {
	uint64_t core;
	const char *table;
	const char *pfm; /* libpfm4's name; older releases lack the newer cores */
	/* What CPUID would say, with SMT on, for a machine that is only named. */
	unsigned int version;
	uint32_t general, fixed;
	uint64_t prefetch_mask;
};

static inline bool pmc_is_zen(const struct pmc_core_type *type)
{
	return type->id == PMC_CORE_TYPE_ZEN;
}

static inline uint64_t pmc_core_bit(const struct pmc_core_type *type)
{
	if (type->model)
		return type->model->core;
	return pmc_is_zen(type) ? UNKNOWN_ZEN : UNKNOWN_CORE;
}

/* For sentences. */
static inline const char *pmc_core_label(const struct pmc_core_type *type)
{
	return type->table ? type->table : "this CPU";
}

static inline const char *pmc_core_vendor(const struct pmc_core_type *type)
{
	return pmc_is_zen(type) ? "AMD" : "Intel";
}

/* The bits of a selector that say what is counted, as against how it is counted. */
static inline uint64_t pmc_code_bits(const struct pmc_core_type *type)
{
	return pmc_is_zen(type) ? PMC_SEL_WIDE_EVENT | PMC_SEL_UMASK : PMC_SEL_CODE;
}

static inline uint64_t pmc_modifier_bits(const struct pmc_core_type *type)
{
	return pmc_is_zen(type) ? PMC_SEL_EDGE | PMC_SEL_INVERT | PMC_SEL_CMASK : PMC_SEL_MODIFIERS;
}

/* See PMC_FIXED_CODE(). On AMD, event 0 is an event like any other. */
static inline bool pmc_is_fixed_code(const struct pmc_core_type *type, uint64_t config)
{
	return !pmc_is_zen(type) && !(config & PMC_SEL_EVENT);
}

#endif
