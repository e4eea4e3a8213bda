/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The lists of options and results that go with a request. These touch user memory: hold no lock. */
#ifndef PMC_SECTIONS_H
#define PMC_SECTIONS_H

#include <linux/types.h>
#include <pmcctl/uapi.h>

/* An option that a request takes. */
struct pmc_option {
	enum pmc_section_type type;
	u32 size;
	/* Puts @content into @request. Returns false if it is not allowed. */
	bool (*take)(void *request, const void *content);
};

/* @known ends with a row of zeros, or is NULL for a request that takes no option. */
int pmc_options_fetch(u64 address, const struct pmc_option *known, void *request,
		      struct pmc_failure *failure);

/* The caller's list of results, while it is written. */
struct pmc_results {
	struct pmc_sections __user *list; /* NULL if the caller wants none */
	u32 capacity;
	u32 length;
	u64 needed;
};

int pmc_results_begin(struct pmc_results *results, u64 address);
int pmc_results_check_writable(const struct pmc_results *results);
void __user *pmc_results_next(const struct pmc_results *results);
int pmc_results_commit(struct pmc_results *results, enum pmc_section_type type, u32 size);
int pmc_results_add(struct pmc_results *results, enum pmc_section_type type, const void *content,
		    u32 size);
int pmc_results_end(const struct pmc_results *results, int error);

/*
 * Each section must be reserved before the request has any effect. Returns whether all so far fit.
 * This alone may be called under a lock.
 */
static inline bool pmc_results_reserve(struct pmc_results *results, u64 size)
{
	results->needed += sizeof(struct pmc_section) + size;
	return !results->list || results->needed <= results->capacity;
}

#endif
