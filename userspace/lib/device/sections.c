// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The lists of options and results that go with a request. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/device/sections.h"

/* Enough for most requests to succeed at the first try. */
#define SPARE_BYTES 256

/* With some to spare, since the results of a live session keep growing. */
static int reserve(struct pmc_sections **list, size_t more)
{
	size_t length = *list ? (*list)->length : 0, needed = length + more;
	size_t capacity = needed + needed / 4 + SPARE_BYTES;
	struct pmc_sections *larger;

	if (*list && needed <= (*list)->capacity)
		return 0;
	larger = capacity > UINT32_MAX ? NULL : realloc(*list, sizeof(**list) + capacity);
	if (!larger)
		return -ENOMEM;
	*larger = (struct pmc_sections){ .capacity = capacity, .length = length };
	*list = larger;
	return 0;
}

int pmc_sections_add(struct pmc_sections **options, enum pmc_section_type type, const void *content,
		     size_t size)
{
	struct pmc_section *section;

	if (reserve(options, sizeof(*section) + size))
		return -ENOMEM;
	section = (struct pmc_section *)((char *)(*options + 1) + (*options)->length);
	*section = (struct pmc_section){ type, size };
	memcpy(section + 1, content, size);
	(*options)->length += sizeof(*section) + size;
	return 0;
}

int pmc_sections_make_room(struct pmc_sections **results)
{
	return reserve(results, 0);
}

struct pmc_content pmc_sections_get(const struct pmc_sections *results, enum pmc_section_type type)
{
	const struct pmc_section *section;

	for (size_t at = 0; results && at < results->length;
	     at += sizeof(*section) + section->size) {
		section = (const struct pmc_section *)((const char *)(results + 1) + at);
		if (section->type == type)
			return (struct pmc_content){ (const char *)(section + 1), section->size };
	}
	return (struct pmc_content){ 0 };
}

const void *pmc_sections_find(const struct pmc_sections *results, enum pmc_section_type type,
			      size_t size)
{
	struct pmc_content content = pmc_sections_get(results, type);

	return content.size == size ? content.bytes : NULL;
}
