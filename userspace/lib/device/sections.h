/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The lists of options and results that go with a request. */
#ifndef PMC_LIB_DEVICE_SECTIONS_H
#define PMC_LIB_DEVICE_SECTIONS_H

#include <stddef.h>

#include <pmcctl/uapi.h>

struct pmc_content {
	const char *bytes;
	size_t size;
};

/* A list starts as NULL, and is given to free(). After -ENOMEM it is as it was. */

int pmc_sections_add(struct pmc_sections **options, enum pmc_section_type type, const void *content,
		     size_t size);
/* Makes room for the results that the last request had, or said that it would have. */
int pmc_sections_make_room(struct pmc_sections **results);
/* The content of that section, which is empty if there is none. Takes NULL. */
struct pmc_content pmc_sections_get(const struct pmc_sections *results, enum pmc_section_type type);
/* The content of that section, if it has @size bytes; otherwise NULL. Takes NULL. */
const void *pmc_sections_find(const struct pmc_sections *results, enum pmc_section_type type,
			      size_t size);

#endif
