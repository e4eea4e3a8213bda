// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Our tables against other people's: libpfm4's, and an extract of github.com/intel/perfmon. The
 * extract and a list of spellings are not part of the project: unless $PMCCTL_REFERENCE has them,
 * those tests skip. intel_cases_test.c always runs.
 */
#include "lib/events.h"

#include <inttypes.h>
#include <limits.h>
#include <perfmon/pfmlib.h>

#include "lib/vendor/catalog.h"
#include "lib/intel/errata.h"
#include "lib/intel/model.h"
#include "lib/event/pfm.h"
#include "lib/tables/tables.h"

enum column {
	TABLE,
	NAME,
	EVENT,
	UMASK,
	UMASK2,
	CMASK,
	INVERT,
	EDGE,
	MSR,
	MSR_VALUE,
	COUNTERS,
	COUNTERS_SMT_OFF,
	ALONE,
	ERRATA,
	COLUMNS
};

struct sheet {
	FILE *file;
	char line[1024], *cells[COLUMNS];
};

static bool next_row(struct sheet *sheet)
{
	char *rest = sheet->line;

	if (!fgets(sheet->line, sizeof(sheet->line), sheet->file)) {
		fclose(sheet->file);
		return false;
	}
	for (size_t i = 0; i < COLUMNS; i++)
		sheet->cells[i] = strsep(&rest, "\t\n") ?: "";
	return true;
}

static void open_sheet(struct sheet *sheet, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", getenv("PMCCTL_REFERENCE") ?: "../shared", name);
	sheet->file = fopen(path, "re");
	if (sheet->file)
		next_row(sheet);
	else
		skip();
}

static uint64_t number(const char *text)
{
	return strtoull(text, NULL, 0);
}

static uint64_t config_of(char *const *row)
{
	return number(row[EVENT]) | number(row[UMASK]) << 8 | number(row[EDGE]) << 18 |
	       number(row[INVERT]) << 23 | number(row[CMASK]) << 24 | number(row[UMASK2]) << 40;
}

static uint64_t filter_of(char *const *row)
{
	return number(row[MSR]) == 0x1a6 || number(row[MSR]) == 0x3e0 ? number(row[MSR_VALUE]) : 0;
}

static uint64_t frontend_of(char *const *row)
{
	return number(row[MSR]) == 0x3f7 ? number(row[MSR_VALUE]) : 0;
}

static uint32_t counters_of(char *text)
{
	uint32_t counters = 0;

	for (; *text >= '0' && *text <= '9'; text += *text == ',')
		counters |= 1U << strtoul(text, &text, 10);
	return counters;
}

static void check_errata(const struct pmc_machine *machine, const struct pmc_encoding *encoding,
			 char *const *row)
{
	char text[256], *rest = text;
	struct pmc_notes ids = {};
	const char *id;

	snprintf(text, sizeof(text), "%s", row[ERRATA]);
	assert_int_equal(pmc_errata_ids(&ids, &machine->types[0], encoding, true), 0);
	while ((id = strsep(&rest, ", ")))
		if (strlen(id) > 1 && strcmp(id, "null") && !mentions(&ids, id))
			fail_msg("%s on %s lacks erratum %s", row[NAME], row[TABLE], id);
	pmc_notes_free(&ids);
}

/* The extract has no column for PEBS. Like Linux, pmcctl counts front-end events beside others. */
static bool needs_more_than_a_counter(char *const *row)
{
	return !frontend_of(row) && ((number(row[MSR]) && !filter_of(row)) || number(row[ALONE]) ||
				     strstr(row[NAME], ".STORE_SAMPLE"));
}

/* Asks libpfm4 itself. */
static bool libpfm_has(const struct pmc_core_type *type, const char *name)
{
	pfm_pmu_encode_arg_t encoding = { .size = sizeof(encoding) };
	char text[256];
	int result;

	if (!pmc_pfm_knows(type))
		return false;
	snprintf(text, sizeof(text), "%s::%s", type->model->pfm, name);
	result = pfm_get_os_event_encoding(text, PFM_PLM3, PFM_OS_NONE, &encoding);
	free(encoding.codes);
	return result == PFM_SUCCESS;
}

static bool may_refuse_name(const struct pmc_core_type *type, char *const *row,
			    const struct pmc_error *error)
{
	const char *name = row[NAME];

	/* The extract has no column for AnyThread either, but these events say so in their names. */
	if (strstr(error->cause, "AnyThread"))
		return strstr(name, "_ANY") || strstr(name, "CORE") || strstr(name, "ALL_THREADS");
	if (pmc_catalog_by_name(type->model->core, name) || pmc_vendor_knows(type))
		return false;
	/* Event 0 stands for a fixed counter, and those have only their built-in names. */
	return !number(row[EVENT]) || frontend_of(row) || !libpfm_has(type, name);
}

/* Returns whether @text is accepted; if so, it must be all that Intel's @row says. */
static bool check_row(const struct pmc_machine *machine, const char *text, char *const *row,
		      char *counters, struct pmc_error *error)
{
	struct pmc_event_list list = {};
	const struct pmc_encoding *ours;
	bool fixed = counters[0] == 'F';

	if (pmc_events_parse(&list, machine, text, error)) {
		pmc_events_free(&list);
		return false;
	}
	ours = &list.events[0].on[0];
	/* The oldest tables give no code for the fixed counters. */
	if ((config_of(row) && ours->config != config_of(row)) || ours->offcore != filter_of(row) ||
	    ours->frontend != frontend_of(row))
		fail_msg("%s on %s is %#" PRIx64, text, row[TABLE], ours->config);
	if (ours->counters & ~counters_of(counters) || (ours->fixed >= 0) != fixed)
		fail_msg("%s on %s may go on counters %#x", text, row[TABLE], ours->counters);
	if (needs_more_than_a_counter(row))
		fail_msg("%s on %s needs more than a counter", text, row[TABLE]);
	check_errata(machine, ours, row);
	pmc_events_free(&list);
	return true;
}

static void test_every_event_by_name_and_by_code(void **state)
{
	size_t rows = 0;
	struct sheet sheet;

	open_sheet(&sheet, "intel-events/events.tsv");
	for (; next_row(&sheet); rows++) {
		struct pmc_machine machine = machine_named(sheet.cells[TABLE]);
		char **row = sheet.cells, code[64], *counters = row[COUNTERS];
		bool countable = !needs_more_than_a_counter(row);
		struct pmc_error error;

		if (machine.types[0].model->core & (SNB_TO_BDW | SKYLAKE) &&
		    counters_of(row[COUNTERS_SMT_OFF])) {
			machine.types[0].general = 0xff;
			counters = row[COUNTERS_SMT_OFF];
		}
		if (!check_row(&machine, row[NAME], row, counters, &error) && countable &&
		    !may_refuse_name(&machine.types[0], row, &error))
			fail_msg("%s: %s", row[TABLE], error.cause);
		snprintf(code, sizeof(code), "r%" PRIx64, config_of(row));
		if (filter_of(row))
			pmc_text_append(code, sizeof(code), ":offcore_rsp=%#" PRIx64,
					filter_of(row));
		if (frontend_of(row))
			pmc_text_append(code, sizeof(code), ":frontend=%#" PRIx64,
					frontend_of(row));
		/* A filter that only the first register takes must come from a name. */
		if (!check_row(&machine, code, row, counters, &error) && countable &&
		    config_of(row) && !(filter_of(row) && strstr(row[NAME], ".OUTSTANDING")))
			fail_msg("%s on %s: %s", row[NAME], row[TABLE], error.cause);
	}
	assert_true(rows);
}

/* A built-in event is in Intel's table, and a core lacks only the roles that its table lacks. */
static void test_built_in_events_are_listed(void **state)
{
	uint64_t listed[256] = {};
	const struct pmc_builtin *first = pmc_catalog_next(EVERY_CORE, NULL), *known;
	struct sheet sheet;

	open_sheet(&sheet, "intel-events/events.tsv");
	while (next_row(&sheet)) {
		uint64_t core = machine_named(sheet.cells[TABLE]).types[0].model->core;
		enum pmc_role role = pmc_role_from_name(sheet.cells[NAME]);

		known = pmc_catalog_by_name(core, sheet.cells[NAME]);
		if (known)
			listed[known - first] |= core;
		if (role && !pmc_catalog_by_role(core, role))
			fail_msg("%s has %s", sheet.cells[TABLE], sheet.cells[NAME]);
	}
	/* Intel lists not every architectural event, nor every offcore request with every response. */
	for (known = first; known; known = pmc_catalog_next(EVERY_CORE, known))
		if (known->cores != EVERY_CORE && !known->offcore &&
		    known->cores != listed[known - first])
			fail_msg("%s is not listed for cores %#" PRIx64, known->name,
				 known->cores & ~listed[known - first]);
}

static void test_every_model(void **state)
{
	struct sheet sheet;

	open_sheet(&sheet, "intel-events/models.tsv");
	while (next_row(&sheet)) {
		uint32_t id = (uint32_t)(number(sheet.cells[1]) << 24 | number(sheet.cells[2]));
		struct pmc_machine machine = {};
		char *steppings;

		machine.family = (unsigned int)strtoul(sheet.cells[0], &steppings, 10);
		machine.model = (unsigned int)strtoul(steppings + 1, &steppings, 16);
		for (; machine.stepping < 16; machine.stepping++) {
			const struct pmc_model *model = pmc_model_find(&machine, id);

			if (!*steppings || strchr(steppings, "0123456789ABCDEF"[machine.stepping]))
				assert_string_equal(model ? model->table : "", sheet.cells[3]);
		}
	}
}

static void test_spellings(void **state)
{
	struct sheet sheet;
	size_t rows = 0;

	open_sheet(&sheet, "spellings.tsv");
	for (; next_row(&sheet); rows++) {
		struct pmc_machine machine = machine_named(sheet.cells[1]);
		struct pmc_event_list list = {};
		char result[32] = "refused";

		if (!pmc_events_parse(&list, &machine, sheet.cells[0], NULL) && list.count == 1)
			snprintf(result, sizeof(result), "0x%04" PRIx64,
				 list.events[0].on[0].config);
		if (strcmp(result, sheet.cells[2]) || list.count > 1)
			fail_msg("%s on %s is %s", sheet.cells[0], sheet.cells[1], result);
		pmc_events_free(&list);
	}
	assert_true(rows);
}

/* Where libpfm4 and Intel's table disagree with each other, we follow Intel. */
static bool is_disputed(uint64_t core, const struct pmc_builtin *known)
{
	return (known->role && known->role <= PMC_ROLE_REF_CYCLES) ||
	       (core & (NHM_WSM | SANDY) && strstr(known->name, "ALL_BRANCHES")) ||
	       (core & TREMONT && known->role == PMC_ROLE_RFO_L3_MISS);
}

static void test_built_in_events_agree_with_libpfm(void **state)
{
	size_t compared = 0;

	for (size_t i = 0; i < pmc_model_count; i++) {
		struct pmc_machine machine = machine_named(pmc_models[i].table);
		const struct pmc_builtin *known = NULL;

		while ((known = pmc_catalog_next(pmc_models[i].core, known))) {
			struct pmc_pfm_event theirs;

			if (is_disputed(pmc_models[i].core, known) ||
			    !pmc_pfm_by_name(&machine.types[0], known->name, &theirs))
				continue;
			if (known->offcore ? theirs.extra != known->offcore :
					     theirs.config != known->config)
				fail_msg("%s on %s: libpfm4 has %#" PRIx64 ", %#" PRIx64,
					 known->name, pmc_models[i].table, theirs.config,
					 theirs.extra);
			compared++;
		}
	}
	assert_true(compared > 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_event_by_name_and_by_code),
		cmocka_unit_test(test_built_in_events_are_listed),
		cmocka_unit_test(test_every_model),
		cmocka_unit_test(test_spellings),
		cmocka_unit_test(test_built_in_events_agree_with_libpfm),
	};

	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	pfm_initialize();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
