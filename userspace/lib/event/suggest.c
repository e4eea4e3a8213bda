// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What to tell someone who typed a name that does not exist. */
#include <stdio.h>
#include <string.h>

#include "lib/vendor/catalog.h"
#include "lib/vendor/generic.h"
#include "lib/intel/model.h"
#include "lib/event/pfm.h"
#include "lib/event/pfm_load.h"
#include "lib/event/resolve.h"
#include "lib/common/text.h"
#include "lib/tables/tables.h"

struct nearest {
	const char *typed;
	unsigned int distance;
	char name[PMC_EVENT_NAME_MAX];
};

static int consider(const char *name, void *data)
{
	struct nearest *nearest = data;
	unsigned int distance = pmc_name_distance(nearest->typed, name, nearest->distance);

	if (distance < nearest->distance) {
		nearest->distance = distance;
		snprintf(nearest->name, sizeof(nearest->name), "%s", name);
	}
	return 0;
}

static void search(struct nearest *nearest, const struct pmc_core_type *type)
{
	uint64_t core = pmc_core_bit(type);
	const struct pmc_builtin *known = NULL;
	const struct pmc_vendor_event *events;
	size_t count;

	while ((known = pmc_catalog_next(core, known))) {
		consider(known->name, nearest);
		if (known->role)
			consider(pmc_role_id(known->role), nearest);
	}
	while ((known = pmc_generic_next(EVERY_CORE, known)))
		consider(known->name, nearest);
	if (pmc_vendor_events(type, &events, &count, NULL) || !count)
		pmc_pfm_each_name(type, consider, nearest);
	for (size_t i = 0; i < count; i++)
		consider(events[i].name, nearest);
}

/* Another generation's name with a slip in it is still nearest to that generation's name. */
static void search_other_cores(struct nearest *nearest, const struct pmc_core_type *type)
{
	const struct pmc_builtin *other = NULL;

	while ((other = pmc_catalog_next(EVERY_CORE, other))) {
		const struct pmc_builtin *own =
			pmc_catalog_by_role(pmc_core_bit(type), other->role);
		unsigned int distance =
			pmc_name_distance(nearest->typed, other->name, nearest->distance);

		if (own && distance < nearest->distance) {
			nearest->distance = distance;
			snprintf(nearest->name, sizeof(nearest->name), "%s", own->name);
		}
	}
}

/* Ends the fix with how to get more names. */
static void advise_tables(const struct pmc_core_type *type, struct pmc_error *error)
{
	if (error)
		pmc_text_append(error->fix, sizeof(error->fix), "%s For all of %s's names, %s%s",
				strchr(error->fix, '?') ? "" : ".", pmc_core_vendor(type),
				PMC_GET_TABLES,
				pmc_tables_directory() ? ", from files that have this CPU" : "");
}

void pmc_refuse_on_unknown_model(const struct pmc_spec *spec, const struct pmc_core_type *type,
				 struct pmc_error *error)
{
	pmc_spec_refuse(spec, error, "pmcctl does not know this CPU model, and guesses no names");
	pmc_error_fix(error, "give a raw code, like %s, from %s's tables",
		      pmc_is_zen(type) ? "0x43:0x01" : "0xd1:0x01", pmc_core_vendor(type));
	advise_tables(type, error);
}

void pmc_suggest(const struct pmc_spec *spec, const struct pmc_machine *machine,
		 struct pmc_error *error)
{
	const struct pmc_core_type *type = &machine->types[0];
	struct nearest nearest = { spec->name, 2 + (unsigned int)strlen(spec->name) / 4 };
	const char *name = spec->name;
	bool tables = pmc_vendor_knows(type);

	if (pmc_software_parse(&(struct pmc_software_event){ 0 }, name)) {
		pmc_spec_refuse(spec, error,
				"that is one of perf's software events, not a counter");
		pmc_error_fix(error, "'pmcctl stat' counts it, with no modifier but :u or :k");
		return;
	}
	if (!type->model && !tables) {
		pmc_refuse_on_unknown_model(spec, type, error);
		return;
	}
	pmc_spec_refuse(spec, error, "no such event is known on %s", pmc_core_label(type));
	if (!pmc_is_zen(type) && strcasestr(name, "STORE") && !strcasestr(name, "TLB") &&
	    !strchr(name, '-') && (strcasestr(name, "MISS") || strcasestr(name, "HIT"))) {
		pmc_error_fix(
			error,
			"stores have no retired miss events; count offcore demand RFOs (rfo_l3_hit, rfo_l3_miss) or run 'pmcctl cache --stores'");
		if (!tables)
			advise_tables(type, error);
		return;
	}
	for (size_t i = 0; i < machine->type_count; i++) {
		search(&nearest, &machine->types[i]);
		search_other_cores(&nearest, &machine->types[i]);
	}
	if (!tables && pmc_libpfm_failure())
		pmc_error_fix(error, "names beyond those of 'pmcctl list' need libpfm4: %s",
			      pmc_libpfm_failure());
	else if (nearest.name[0])
		pmc_error_fix(error, "did you mean %s?", nearest.name);
	else if (!pmc_is_zen(type) &&
		 (pmc_name_skip(name, "OFFCORE_RESPONSE") || pmc_name_skip(name, "OCR")))
		pmc_error_fix(error, "give its MSRValue from Intel's table as offcore_rsp=VALUE");
	else if (!tables && !pmc_pfm_knows(type))
		pmc_error_fix(
			error,
			"the installed libpfm4 does not know this core, so only the names in 'pmcctl list' work; give a raw code, like 0x48:0x01");
	else
		pmc_error_fix(error, "'pmcctl list PATTERN' searches the names");
	if (!tables)
		advise_tables(type, error);
}
