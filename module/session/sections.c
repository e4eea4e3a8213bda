// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Checking a request's list of options, and writing its list of results. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "pmu/pmu.h"
#include "session/sections.h"

static_assert(sizeof(struct pmc_sections) == 8);
static_assert(sizeof(struct pmc_section) == 8);

#define SECTION_ALIGNMENT 8

static const struct pmc_option *find_option(const struct pmc_option *known, u32 type)
{
	for (; known && known->type; known++)
		if (known->type == type)
			return known;
	return NULL;
}

static int take_options(const void *sections, u32 length, const struct pmc_option *known,
			void *request, struct pmc_failure *failure)
{
	u64 seen = 0; /* a bit for each row of @known */

	for (u32 at = 0, index = 0; at < length; index++) {
		const struct pmc_section *section = sections + at;
		const struct pmc_option *option = find_option(known, section->type);

		at += sizeof(*section);
		if (!option || seen & BIT_ULL(option - known) || section->size != option->size ||
		    section->size > length - at || !option->take(request, section + 1)) {
			failure->index = index;
			failure->value = section->type;
			return option ? pmc_fail(failure, -EINVAL, PMC_REASON_OPTION_MALFORMED) :
					pmc_fail(failure, -EOPNOTSUPP, PMC_REASON_OPTION_UNKNOWN);
		}
		seen |= BIT_ULL(option - known);
		at += section->size;
	}
	return 0;
}

int pmc_options_fetch(u64 address, const struct pmc_option *known, void *request,
		      struct pmc_failure *failure)
{
	struct pmc_sections __user *list = u64_to_user_ptr(address);
	struct pmc_sections head;
	void *sections;
	int error;

	if (!list)
		return 0;
	if (copy_from_user(&head, list, sizeof(head)))
		return -EFAULT;
	if (head.length > head.capacity || head.length > PMC_MAX_OPTIONS ||
	    head.length % SECTION_ALIGNMENT)
		return -EINVAL;
	sections = vmemdup_user(list + 1, head.length);
	if (IS_ERR(sections))
		return PTR_ERR(sections);
	error = take_options(sections, head.length, known, request, failure);
	kvfree(sections);
	return error;
}

/* Writes the header straight back, so that a read-only one fails before the request has effect. */
int pmc_results_begin(struct pmc_results *results, u64 address)
{
	struct pmc_sections __user *list = u64_to_user_ptr(address);
	struct pmc_sections head = {};

	if (list &&
	    (copy_from_user(&head, list, sizeof(head)) || copy_to_user(list, &head, sizeof(head))))
		return -EFAULT;
	*results = (struct pmc_results){ .list = list, .capacity = head.capacity };
	return 0;
}

/* For a request whose effect cannot be undone if its results then cannot be delivered. */
int pmc_results_check_writable(const struct pmc_results *results)
{
	return results->list && clear_user(results->list + 1, results->capacity) ? -EFAULT : 0;
}

/* Where the content of the next section goes, or NULL if no results are wanted. */
void __user *pmc_results_next(const struct pmc_results *results)
{
	if (!results->list)
		return NULL;
	return (void __user *)(results->list + 1) + results->length + sizeof(struct pmc_section);
}

/* Makes a section of the @size bytes that were written at pmc_results_next(). */
int pmc_results_commit(struct pmc_results *results, enum pmc_section_type type, u32 size)
{
	struct pmc_section section = { type, size };
	void __user *content = pmc_results_next(results);

	if (content && copy_to_user(content - sizeof(section), &section, sizeof(section)))
		return -EFAULT;
	results->length += sizeof(section) + size;
	return 0;
}

int pmc_results_add(struct pmc_results *results, enum pmc_section_type type, const void *content,
		    u32 size)
{
	if (results->list && copy_to_user(pmc_results_next(results), content, size))
		return -EFAULT;
	return pmc_results_commit(results, type, size);
}

/* Sets the list's length for a request that ended with @error, and returns that. */
int pmc_results_end(const struct pmc_results *results, int error)
{
	u32 length = error ? 0 : results->length;

	if (error == -ENOSPC)
		length = min_t(u64, results->needed, U32_MAX);
	return results->list && put_user(length, &results->list->length) ? -EFAULT : error;
}
