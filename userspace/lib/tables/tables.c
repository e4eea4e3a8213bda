// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which table is a core's, and the events in it. */
#include "lib/tables/tables.h"

#include <strings.h>

#include "lib/common/text.h"
#include "lib/tables/file.h"

static bool parse_numbers(uint64_t *numbers, char **cells, size_t first, size_t last)
{
	for (size_t i = first; i <= last; i++)
		if (!pmc_cell_number(&numbers[i], cells[i]))
			return false;
	return true;
}

static bool parse_core(void *row, char **cells)
{
	uint64_t numbers[PMC_INDEX_COLUMNS];

	if (!parse_numbers(numbers, cells, PMC_INDEX_FAMILY, PMC_INDEX_FIXED) ||
	    !numbers[PMC_INDEX_STEPPINGS])
		return false;
	*(struct pmc_vendor_core *)row = (struct pmc_vendor_core){
		.table = cells[PMC_INDEX_TABLE],
		.signature = { numbers[PMC_INDEX_FAMILY], numbers[PMC_INDEX_MODEL],
			       __builtin_ctzll(numbers[PMC_INDEX_STEPPINGS]),
			       *cells[PMC_INDEX_CORE_TYPE] ? cells[PMC_INDEX_CORE_TYPE] : NULL },
		.steppings = numbers[PMC_INDEX_STEPPINGS],
		.general = numbers[PMC_INDEX_GENERAL],
		.fixed = numbers[PMC_INDEX_FIXED],
	};
	return true;
}

static bool parse_event(void *row, char **cells)
{
	uint64_t numbers[PMC_EVENTS_COLUMNS];

	if (!parse_numbers(numbers, cells, PMC_EVENTS_CONFIG, PMC_EVENTS_FLAGS))
		return false;
	*(struct pmc_vendor_event *)row = (struct pmc_vendor_event){
		.name = cells[PMC_EVENTS_NAME],
		.description = cells[PMC_EVENTS_DESCRIPTION],
		.errata = cells[PMC_EVENTS_ERRATA],
		.config = numbers[PMC_EVENTS_CONFIG],
		.counters = numbers[PMC_EVENTS_COUNTERS],
		.msr = numbers[PMC_EVENTS_MSR],
		.msr_value = numbers[PMC_EVENTS_MSR_VALUE],
		.flags = numbers[PMC_EVENTS_FLAGS],
	};
	return true;
}

int pmc_vendor_cores(const struct pmc_vendor_core **cores, size_t *count, struct pmc_error *error)
{
	static const struct pmc_row_kind kind = { "", PMC_INDEX_COLUMNS, sizeof(**cores),
						  parse_core };
	struct pmc_rows rows;
	int err = pmc_rows_read(&rows, PMC_TABLES_INDEX, &kind, error);

	*cores = rows.rows;
	*count = rows.count;
	return err;
}

static bool is_of_type(const struct pmc_vendor_core *core, const char *name)
{
	return core->signature.core_type && name && !strcmp(core->signature.core_type, name);
}

int pmc_rows_of_core(struct pmc_rows *rows, const struct pmc_core_type *type,
		     const struct pmc_row_kind *kind, struct pmc_error *error)
{
	const struct pmc_signature *own = &type->signature;
	const struct pmc_vendor_core *cores;
	const char *table = NULL;
	size_t count;
	int err = pmc_vendor_cores(&cores, &count, error);

	*rows = (struct pmc_rows){};
	for (size_t i = 0; i < count; i++) {
		const struct pmc_vendor_core *core = &cores[i];

		if (core->signature.family != own->family || core->signature.model != own->model ||
		    !(core->steppings >> own->stepping & 1))
			continue;
		/* Both kinds of E-core say "atom", and only a known model tells them apart. */
		if (!type->table && is_of_type(core, "lowpower") && own->core_type &&
		    !strcmp(own->core_type, "atom"))
			return 0;
		if (!table && (!core->signature.core_type || is_of_type(core, own->core_type)))
			table = core->table;
	}
	return table ? pmc_rows_read(rows, table, kind, error) : err;
}

int pmc_vendor_events(const struct pmc_core_type *type, const struct pmc_vendor_event **events,
		      size_t *count, struct pmc_error *error)
{
	static const struct pmc_row_kind kind = { PMC_TABLES_EVENTS, PMC_EVENTS_COLUMNS,
						  sizeof(**events), parse_event };
	struct pmc_rows rows;
	int err = pmc_rows_of_core(&rows, type, &kind, error);

	*events = rows.rows;
	*count = rows.count;
	return err;
}

int pmc_vendor_event_find(const struct pmc_core_type *type, const char *name,
			  const struct pmc_vendor_event **found, struct pmc_error *error)
{
	const struct pmc_vendor_event *events;
	size_t count;
	int err = pmc_vendor_events(type, &events, &count, error);

	*found = NULL;
	/* Two names can differ only in where the dot is. */
	for (size_t i = 0; i < count; i++)
		if (pmc_name_equal(name, events[i].name) &&
		    (!*found || !strcasecmp(name, events[i].name)))
			*found = &events[i];
	return err;
}

bool pmc_vendor_knows(const struct pmc_core_type *type)
{
	const struct pmc_vendor_event *events;
	size_t count;

	return !pmc_vendor_events(type, &events, &count, NULL) && count;
}
