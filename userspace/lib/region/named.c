// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions that get their names at run time. They are never freed, so finding one takes no lock. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/region/region.h"

#define BUCKETS 1024
#define HASH_LENGTH (sizeof("~0123456789abcdef") - 1)

struct named {
	struct pmc_region region;
	struct named *next;
	char name[PMC_NAME_SIZE];
};

/* FNV-1a. It goes into names, so it must be the same in every run. */
static uint64_t hash_of(const char *name)
{
	uint64_t hash = 0xcbf29ce484222325;

	while (*name)
		hash = (hash ^ (unsigned char)*name++) * 0x100000001b3;
	return hash;
}

/* Instances of a template may differ only at the end, so what is cut off must still count. */
static const char *shorten(const char *name, char room[PMC_NAME_SIZE])
{
	int kept = PMC_NAME_SIZE - 1 - HASH_LENGTH;

	if (strnlen(name, PMC_NAME_SIZE) < PMC_NAME_SIZE)
		return name;
	/* Not within a character of UTF-8. */
	while (kept && (name[kept] & 0xc0) == 0x80)
		kept--;
	snprintf(room, PMC_NAME_SIZE, "%.*s~%016" PRIx64, kept, name, hash_of(name));
	return room;
}

static struct named *make(const char *name)
{
	int saved = errno;
	struct named *made = calloc(1, sizeof(*made));

	errno = saved;
	if (made)
		made->region.name = memcpy(made->name, name, strlen(name) + 1);
	return made;
}

struct pmc_region *pmc_region_named(const char *name)
{
	static struct pmc_region unnamed = { .name = "(unnamed)" };
	static struct named *buckets[BUCKETS];
	struct named **bucket, *first, *made = NULL;
	char room[PMC_NAME_SIZE];

	if (!name || !*name)
		return &unnamed;
	name = shorten(name, room);
	bucket = &buckets[hash_of(name) % BUCKETS];
	first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
	do {
		for (struct named *known = first; known; known = known->next) {
			if (!strcmp(known->name, name)) {
				free(made);
				return &known->region;
			}
		}
		made = made ?: make(name);
		if (!made)
			return &unnamed;
		made->next = first;
	} while (!__atomic_compare_exchange_n(bucket, &first, made, false, __ATOMIC_RELEASE,
					      __ATOMIC_ACQUIRE));
	return &made->region;
}
