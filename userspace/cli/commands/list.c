// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl list: the events of a core, with their encodings, counters and errata. */
#include <fnmatch.h>
#include <string.h>

#include "cli/output_options.h"
#include "lib/common/text.h"
#include "lib/event/names.h"
#include "lib/intel/identify.h"
#include "report/machine.h"

enum {
	KEY_CPU = PMC_KEYS_OWN,
	KEY_MODELS
};

static void clear_row(void *row)
{
	g_free(((struct pmc_listed_event *)row)->text);
}

static void add_rows(GArray *rows, const struct pmc_machine *machine, const struct pmc_event *event,
		     bool typed)
{
	for (size_t i = 0; i < machine->type_count; i++) {
		struct pmc_listed_event row = { NULL, &machine->types[i], event->on[i] };

		/* A name that was not typed is not shown where it stands for another core's. */
		if (!row.encoding.present || (!typed && strcmp(row.encoding.name, event->text)))
			continue;
		row.text = g_strdup(event->text);
		g_array_append_val(rows, row);
	}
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
static size_t add_matches(GArray *rows, const struct pmc_machine *machine, const char *pattern)
{
	size_t before = rows->len;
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
	return rows->len - before;
}

static int add_operand(GArray *rows, const struct pmc_machine *machine, const char *operand)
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

static int list_events(const char *model, char **operands, enum pmc_format format)
{
	g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct pmc_listed_event));
	struct pmc_machine machine;
	struct pmc_error error;
	int status = PMC_EXIT_OK;

	if (model && pmc_machine_by_name(&machine, model, &error))
		return pmc_print_error(&error, PMC_EXIT_USAGE);
	if (!model && pmc_machine_detect(&machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (pmc_machine_check(&machine, &error))
		assume_counters(&machine, &error);
	g_array_set_clear_func(rows, clear_row);
	if (!*operands)
		add_matches(rows, &machine, "");
	for (; *operands && !status; operands++)
		status = add_operand(rows, &machine, *operands);
	if (!status)
		pmc_write_events(stdout, rows, format);
	pmc_machine_free(&machine);
	return status;
}

static int run(int argc, char **argv)
{
	struct pmc_output_options output = {};
	const char *model = NULL;
	int key, status = PMC_EXIT_OK;
	bool models = false;
	struct pmc_error error;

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

	if (models)
		pmc_write_models(stdout, output.render.format);
	else
		status = list_events(model, argv + optind, output.render.format);
	return pmc_flush(stdout, &error) ? pmc_print_error(&error, PMC_EXIT_FAILED) : status;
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
