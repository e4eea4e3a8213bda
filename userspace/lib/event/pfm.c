// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The names beyond the built-in ones, from libpfm4. */
#include "lib/event/pfm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/event/pfm_load.h"
#include "lib/intel/correction.h"
#include "lib/intel/model.h"
#include "lib/core/selector.h"
#include "lib/amd/model.h"
#include "lib/common/text.h"

/* A name as libpfm4 lists it. */
struct listed_name {
	const struct pmc_model *model;
	const char *event;
	const char *umask; /* NULL for an event without umasks */
	bool alias;
};

struct search {
	const char *name;
	uint64_t config;
	struct pmc_pfm_event *found;
};

static bool find_pmu(const struct pmc_core_type *type, pfm_pmu_info_t *info)
{
	if (!type->model || !type->model->pfm || pmc_libpfm_failure())
		return false;
	/* The library at run time may know more PMUs than its header did. */
	for (int pmu = 0; pmu < 2 * PFM_PMU_MAX; pmu++) {
		*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
		if (!LIBPFM(pfm_get_pmu_info)(pmu, info) && !strcmp(info->name, type->model->pfm))
			return true;
	}
	return false;
}

bool pmc_pfm_knows(const struct pmc_core_type *type)
{
	pfm_pmu_info_t info;

	return find_pmu(type, &info);
}

/* Turns "hsw::EVENT:UMASK:k=1:u=1" into "EVENT.UMASK". */
static void name_from_full(char *name, size_t size, char *full)
{
	char *rest = strstr(full, "::") + 2, *word;

	*name = '\0';
	while ((word = strsep(&rest, ":")))
		if (!strchr(word, '='))
			pmc_text_append(name, size, "%s%s", *name ? "." : "", word);
}

static bool encode(const struct pmc_model *model, const char *name, struct pmc_pfm_event *event)
{
	char text[2 * PMC_EVENT_NAME_MAX], *full = NULL;
	uint64_t codes[4] = {};
	pfm_pmu_encode_arg_t arg = {
		.codes = codes,
		.count = PMC_COUNT_OF(codes),
		.fstr = &full,
		.size = sizeof(arg),
	};

	snprintf(text, sizeof(text), "%s::%s", model->pfm, name);
	if (LIBPFM(pfm_get_os_event_encoding)(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg))
		return false;
	event->config = codes[0] & ~PMC_SEL_CONTROL;
	event->extra = arg.count > 1 ? codes[1] : 0;
	name_from_full(event->name, sizeof(event->name), full);
	LIBPFM(free)(full);
	/* Event 0 should mean a fixed counter, and those have built-in names. */
	return pmc_correction_apply(model->core, name, event->name, &event->config) &&
	       (model->core & EVERY_ZEN || event->config & PMC_SEL_EVENT);
}

static void entry_name(const struct listed_name *entry, char name[static PMC_EVENT_NAME_MAX])
{
	snprintf(name, PMC_EVENT_NAME_MAX, "%s%s%s", entry->event, entry->umask ? "." : "",
		 entry->umask ?: "");
}

static bool encode_entry(const struct listed_name *entry, struct pmc_pfm_event *event)
{
	char name[PMC_EVENT_NAME_MAX];

	entry_name(entry, name);
	if (!encode(entry->model, name, event))
		return false;
	memcpy(event->name, name, sizeof(name));
	return true;
}

typedef int entry_fn(const struct listed_name *entry, void *data);

static int each_umask(const struct pmc_model *model, const pfm_event_info_t *event, entry_fn *visit,
		      void *data)
{
	struct listed_name entry = { .model = model, .event = event->name, .alias = event->equiv };

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t attribute = { .size = sizeof(attribute) };
		int result;

		if (LIBPFM(pfm_get_event_attr_info)(event->idx, i, PFM_OS_NONE, &attribute) ||
		    attribute.type != PFM_ATTR_UMASK)
			continue;
		entry.umask = attribute.name;
		/* An equivalent with a '=' adds a modifier, and so names another event. */
		entry.alias = event->equiv || (attribute.equiv && !strchr(attribute.equiv, '='));
		result = visit(&entry, data);
		if (result)
			return result;
	}
	return entry.umask ? 0 : visit(&entry, data);
}

/* Only entries that start @name, if given, and that have the event code of @config, if not 0. */
static int each_entry(const struct pmc_core_type *type, const char *name, uint64_t config,
		      entry_fn *visit, void *data)
{
	pfm_pmu_info_t pmu;
	int result = 0;

	if (!find_pmu(type, &pmu))
		return 0;
	for (int i = pmu.first_event; i >= 0 && !result; i = LIBPFM(pfm_get_event_next)(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		if (LIBPFM(pfm_get_event_info)(i, PFM_OS_NONE, &event) ||
		    (name && !pmc_name_skip(name, event.name)) ||
		    (config && (event.code ^ config) & PMC_SEL_EVENT))
			continue;
		result = each_umask(type->model, &event, visit, data);
	}
	return result;
}

static int has_name(const struct listed_name *entry, void *data)
{
	const struct search *search = data;
	char name[PMC_EVENT_NAME_MAX];

	entry_name(entry, name);
	return pmc_name_equal(name, search->name) && encode_entry(entry, search->found);
}

/* libpfm4 takes a number for a umask, in a base of its own choosing. */
static bool has_number(const char *name)
{
	for (name = strpbrk(name, ".:"); name; name = strpbrk(name + 1, ".:")) {
		char *end;

		strtoull(name + 1, &end, 0);
		if (!*end || *end == '.' || *end == ':')
			return true;
	}
	return false;
}

bool pmc_pfm_by_name(const struct pmc_core_type *type, const char *name,
		     struct pmc_pfm_event *event)
{
	struct search search = { .name = name, .found = event };

	if (each_entry(type, name, 0, has_name, &search))
		return true;
	/* Several umasks at once. Without any, libpfm4 would choose one for the user. */
	return pmc_pfm_knows(type) && strpbrk(name, ".:") && !has_number(name) &&
	       encode(type->model, name, event);
}

static int has_code(const struct listed_name *entry, void *data)
{
	const struct search *search = data;

	return !entry->alias && encode_entry(entry, search->found) &&
	       search->found->config == search->config;
}

bool pmc_pfm_by_code(const struct pmc_core_type *type, uint64_t config, struct pmc_pfm_event *event)
{
	struct search search = { .config = config, .found = event };
	const char *name = pmc_correction_name(pmc_core_bit(type), config);

	if (name)
		return pmc_pfm_by_name(type, name, event);
	return each_entry(type, NULL, config, has_code, &search);
}

struct name_visitor {
	int (*visit)(const char *name, void *data);
	void *data;
};

static int visit_name(const struct listed_name *entry, void *data)
{
	const struct name_visitor *visitor = data;
	char name[PMC_EVENT_NAME_MAX];

	/* The umasks of these are parts of a filter, not events. */
	if (entry->alias || pmc_name_skip(entry->event, "OFFCORE_RESPONSE"))
		return 0;
	entry_name(entry, name);
	return visitor->visit(name, visitor->data);
}

int pmc_pfm_each_name(const struct pmc_core_type *type, int (*visit)(const char *name, void *data),
		      void *data)
{
	struct name_visitor visitor = { visit, data };

	return each_entry(type, NULL, 0, visit_name, &visitor);
}
