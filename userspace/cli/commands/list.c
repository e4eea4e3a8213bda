// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl list: the events of a core, with their encodings, counters and errata. */
#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <libsmartcols.h>
#include <stdlib.h>
#include <string.h>

#include "bench/grid.h"
#include "cli/cli.h"
#include "cli/commands/info.h"
#include "lib/intel/identify.h"
#include "lib/intel/model.h"
#include "lib/event/names.h"
#include "lib/event/pfm.h"
#include "lib/common/text.h"

enum {
	KEY_CPU = PMC_KEY_OWN,
	KEY_MODELS
};

struct column {
	const char *key, *heading;
};

static const struct column event_columns[] = {
	{ "event", "EVENT" },	     { "name", "NAME" },
	{ "core_type", "CORE" },     { "config", "CONFIG" },
	{ "counters", "COUNTERS" },  { "fixed_counter", "FIXED" },
	{ "offcore_rsp", "FILTER" }, { "short_name", "SHORT NAME" },
	{ "errata", "ERRATA" },	     {}
};

static const struct column model_columns[] = {
	{ "model", "MODEL" }, { "counters", "COUNTERS" }, { "names", "NAMES" }, {}
};

static json_t *counter_array(uint32_t counters)
{
	json_t *array = json_array();

	for (int i = 0; i < 32; i++)
		if (counters & 1U << i)
			json_array_append_new(array, json_integer(i));
	return array;
}

static void add_rows(json_t *rows, const struct pmc_machine *machine, const struct pmc_event *event,
		     bool typed)
{
	char *text = pmc_need(pmc_terminal_text(event->text));

	for (size_t i = 0; i < machine->type_count; i++) {
		const struct pmc_encoding *encoding = &event->on[i];
		json_t *row;

		/* A name that was not typed is not shown where it stands for another core's. */
		if (!encoding->present || (!typed && strcmp(encoding->name, event->text)))
			continue;
		row = json_pack(
			"{s:s, s:s?, s:s?, s:o, s:o, s:o?, s:o?, s:s?, s:o}", "event", text, "name",
			encoding->name[0] ? encoding->name : NULL, "core_type",
			machine->types[i].name, "config",
			json_sprintf("0x%04" PRIx64, encoding->config), "counters",
			counter_array(encoding->counters), "fixed_counter",
			encoding->fixed < 0 ? NULL : json_integer(encoding->fixed), "offcore_rsp",
			encoding->offcore ? json_sprintf("%#" PRIx64, encoding->offcore) : NULL,
			"short_name", encoding->role ? pmc_role_id(encoding->role) : NULL, "errata",
			pmc_errata_json(&machine->types[i], encoding));
		json_array_append_new(rows, pmc_need(row));
	}
	free(text);
}

static void fold(char *to, size_t size, const char *from)
{
	size_t i;

	for (i = 0; from[i] && i + 1 < size; i++)
		to[i] = pmc_name_fold(from[i]);
	to[i] = '\0';
}

static bool matches(const char *pattern, const char *name)
{
	char folded_pattern[2 * PMC_EVENT_NAME_MAX], folded_name[PMC_EVENT_NAME_MAX];

	fold(folded_pattern, sizeof(folded_pattern), pattern);
	fold(folded_name, sizeof(folded_name), name);
	if (strpbrk(pattern, "*?"))
		return !fnmatch(folded_pattern, folded_name, 0);
	return strstr(folded_name, folded_pattern);
}

/* Every name is parsed as if it had been typed, so none is listed that would be refused. */
static size_t add_matches(json_t *rows, const struct pmc_machine *machine, const char *pattern)
{
	size_t before = json_array_size(rows);
	struct pmc_notes names = {};

	if (pmc_event_names(&names, machine))
		pmc_need(NULL);
	for (size_t i = 0; i < names.count; i++) {
		struct pmc_event_list list = {};

		if (matches(pattern, names.lines[i]) &&
		    !pmc_events_parse(&list, machine, names.lines[i], NULL))
			add_rows(rows, machine, &list.events[0], false);
		pmc_events_free(&list);
	}
	pmc_notes_free(&names);
	return json_array_size(rows) - before;
}

static int add_operand(json_t *rows, const struct pmc_machine *machine, const char *operand)
{
	struct pmc_event_list list = {};
	struct pmc_error error;
	int status = PMC_EXIT_OK;

	if (!pmc_events_parse(&list, machine, operand, &error)) {
		for (size_t i = 0; i < list.count; i++)
			add_rows(rows, machine, &list.events[i], true);
		for (size_t i = 0; i < list.notes.count; i++)
			pmc_note("%s", list.notes.lines[i]);
		for (size_t i = 0; i < list.warnings.count; i++)
			pmc_warn("%s", list.warnings.lines[i]);
	} else if (pmc_role_from_synonym(operand) || !add_matches(rows, machine, operand)) {
		if (strpbrk(operand, "*?"))
			pmc_error_set(&error, "no event matches '%s'", operand);
		status = pmc_print_error(&error, PMC_EXIT_USAGE);
	}
	pmc_events_free(&list);
	return status;
}

static void add_models(json_t *rows)
{
	for (size_t i = 0; i < pmc_model_count; i++) {
		const struct pmc_model *model = &pmc_models[i];
		struct pmc_core_type type = { .model = model };
		json_t *row = json_pack("{s:s, s:o, s:s}", "model", model->table, "counters",
					counter_array(model->general), "names",
					pmc_pfm_knows(&type) ? "libpfm4" : "built-in");

		json_array_append_new(rows, pmc_need(row));
	}
}

static void cell_text(char *text, size_t size, const json_t *value)
{
	const json_t *element;
	size_t i;

	if (json_is_string(value))
		pmc_text_append(text, size, "%s", json_string_value(value));
	else if (json_is_integer(value))
		pmc_text_append(text, size, "%lld", json_integer_value(value));
	json_array_foreach(value, i, element) {
		pmc_text_append(text, size, "%s", i ? "," : "");
		cell_text(text, size, element);
	}
}

static void print_csv(const json_t *rows, const struct column *columns)
{
	const json_t *row;
	size_t i;

	for (const struct column *column = columns; column->key; column++)
		printf("%s%c", column->key, column[1].key ? ',' : '\n');
	json_array_foreach(rows, i, row) {
		for (const struct column *column = columns; column->key; column++) {
			char text[2048] = "";

			cell_text(text, sizeof(text), json_object_get(row, column->key));
			pmc_put_csv(stdout, text);
			putchar(column[1].key ? ',' : '\n');
		}
	}
}

/* Leaves out columns that are empty, and EVENT where it only repeats NAME. */
static bool is_shown(const json_t *rows, const char *key)
{
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		const json_t *value = json_object_get(row, key);
		char text[2] = "";

		cell_text(text, sizeof(text), value);
		if (*text &&
		    (strcmp(key, "event") || !json_equal(value, json_object_get(row, "name"))))
			return true;
	}
	return false;
}

static void print_table(const json_t *rows, const struct column *columns)
{
	struct libscols_table *table = pmc_need(scols_new_table());
	const char *keys[PMC_COUNT_OF(event_columns)];
	size_t shown = 0, i;
	const json_t *row;

	for (const struct column *column = columns; column->key; column++) {
		if (!is_shown(rows, column->key))
			continue;
		pmc_need(scols_table_new_column(table, column->heading, 0, 0));
		keys[shown++] = column->key;
	}
	json_array_foreach(rows, i, row) {
		struct libscols_line *line = pmc_need(scols_table_new_line(table, NULL));

		for (size_t j = 0; j < shown; j++) {
			char text[2048] = "";

			cell_text(text, sizeof(text), json_object_get(row, keys[j]));
			if (scols_line_set_data(line, j, *text ? text : "-"))
				pmc_need(NULL);
		}
	}
	/* On a narrow terminal it would drop the last columns. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, "  ");
	scols_print_table(table);
	scols_unref_table(table);
}

static int print(const json_t *rows, const struct column *columns, enum pmc_format format)
{
	struct pmc_error error;
	int err = 0;

	if (format == PMC_FORMAT_JSON)
		err = (pmc_put_json(stdout, rows, "\n"), pmc_flush(stdout, &error));
	else if (format == PMC_FORMAT_CSV)
		print_csv(rows, columns);
	else
		print_table(rows, columns);
	if (err || pmc_flush(stdout, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return PMC_EXIT_OK;
}

/* A machine that cannot count is listed as if it had the counters that its model usually has. */
static void assume_counters(struct pmc_machine *machine, const struct pmc_error *why)
{
	for (size_t i = 0; i < machine->type_count; i++) {
		struct pmc_core_type *type = &machine->types[i];
		struct pmc_machine named;

		if (type->table && !pmc_machine_by_name(&named, type->table, NULL)) {
			named.types[0].name = type->name;
			*type = named.types[0];
		} else {
			type->general = 0xf;
			type->fixed = 0x7;
		}
	}
	pmc_note("%s", why->cause);
	pmc_note("these are %s events; --cpu MODEL shows another core's",
		 machine->types[0].table ? "its model's" : "Intel's architectural");
}

static int add_events(json_t *rows, const char *model, char **operands)
{
	struct pmc_machine machine;
	struct pmc_error error;
	int status = PMC_EXIT_OK;

	if (model && pmc_machine_by_name(&machine, model, &error))
		return pmc_print_error(&error, PMC_EXIT_USAGE);
	if (!model && pmc_machine_detect(&machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (pmc_machine_check(&machine, &error))
		assume_counters(&machine, &error);
	if (!*operands)
		add_matches(rows, &machine, "");
	for (; *operands && !status; operands++)
		status = add_operand(rows, &machine, *operands);
	pmc_machine_free(&machine);
	return status;
}

static int run(int argc, char **argv)
{
	struct pmc_output_options output = {};
	const char *model = NULL;
	int key, status = PMC_EXIT_OK;
	bool models = false;
	json_t *rows;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (key == KEY_CPU)
			model = optarg;
		else if (key == KEY_MODELS)
			models = true;
		else
			pmc_output_option(&output, key);
	}
	if (models && (model || optind < argc))
		pmc_usage_error("--models takes no --cpu and no pattern");

	rows = pmc_need(json_array());
	if (models)
		add_models(rows);
	else
		status = add_events(rows, model, argv + optind);
	if (!status)
		status = print(rows, models ? model_columns : event_columns, output.render.format);
	json_decref(rows);
	return status;
}

static const struct pmc_option options[] = {
	{ "cpu", KEY_CPU, "MODEL", "answer for this core, not for this machine" },
	{ "models", KEY_MODELS, NULL, "list the names that --cpu takes" },
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	{}
};

const struct pmc_command pmc_command_list = {
	.name = "list",
	.summary = "show events, their encodings, counters and errata",
	.usage = "[OPTIONS] [PATTERN or EVENT]...",
	.details =
		"An EVENT is decoded as 'pmcctl stat -e' would decode it. Anything else is a part\n"
		"of a name, or a pattern with * and ?. Needs neither root nor the module.\n",
	.example = "pmcctl list --cpu skylake mem_load\npmcctl list --cpu meteorlake 0xd1:0x40",
	.options = options,
	.run = run,
};
