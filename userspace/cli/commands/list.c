// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl list: the events of a core, with their encodings, counters and errata, and its metrics. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "analysis/metrics/builtin.h"
#include "cli/output_options.h"
#include "lib/amd/model.h"
#include "lib/common/text.h"
#include "lib/event/names.h"
#include "lib/vendor/identify.h"
#include "report/machine.h"

enum {
	KEY_CPU = PMC_KEYS_OWN,
	KEY_MODELS,
	KEY_METRICS
};

struct listing {
	const struct pmc_machine *machine;
	GArray *events, *metrics;
	bool only_metrics;
	struct pmc_error error;
};

static void clear_row(void *row)
{
	g_free(((struct pmc_listed_event *)row)->text);
}

static bool holds_words(const char *pattern, const char *description)
{
	/* What looks like a name would also find the descriptions that mention it. */
	return description && !strpbrk(pattern, "_.") && strcasestr(description, pattern);
}

/* The vendor's words for @name, or else ours. */
static int describe(struct listing *listing, const struct pmc_core_type *type, const char *name,
		    const char **description)
{
	enum pmc_role role = pmc_role_from_synonym(name);
	const struct pmc_vendor_event *listed;
	int err = pmc_vendor_event_find(type, name, &listed, &listing->error);

	*description = role ? pmc_role_description(role) : NULL;
	if (listed)
		*description = listed->description;
	return err;
}

static int add_rows(struct listing *listing, const struct pmc_event *event, bool typed)
{
	for (size_t i = 0; i < listing->machine->type_count; i++) {
		struct pmc_listed_event row = { NULL, &listing->machine->types[i], event->on[i] };
		int err;

		/* A name that was not typed is not shown where it stands for another core's. */
		if (!row.encoding.present || (!typed && strcmp(row.encoding.name, event->text)))
			continue;
		err = describe(listing, row.type, row.encoding.name, &row.description);
		if (err)
			return err;
		row.text = g_strdup(event->text);
		g_array_append_val(listing->events, row);
	}
	return 0;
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

static bool event_matches(struct listing *listing, const char *pattern, const char *name)
{
	bool found = matches(pattern, name);
	const char *description;

	for (size_t i = 0; !found && i < listing->machine->type_count; i++)
		found = !describe(listing, &listing->machine->types[i], name, &description) &&
			holds_words(pattern, description);
	return found;
}

/* Every name is parsed as if it had been typed, so none is listed that would be refused. */
static int add_events(struct listing *listing, const char *pattern)
{
	struct pmc_notes names = {};
	int err = pmc_event_names(&names, listing->machine, &listing->error);

	for (size_t i = 0; !err && i < names.count; i++) {
		struct pmc_event_list list = {};

		if (event_matches(listing, pattern, names.lines[i]) &&
		    !pmc_events_parse(&list, listing->machine, names.lines[i], NULL))
			err = add_rows(listing, &list.events[0], false);
		pmc_events_free(&list);
	}
	pmc_notes_free(&names);
	return err;
}

static void add_metric(struct listing *listing, struct pmc_listed_metric row, const char *pattern)
{
	if (matches(pattern, row.metric->name) || pmc_vendor_metric_in_group(row.metric, pattern) ||
	    holds_words(pattern, row.metric->description))
		g_array_append_val(listing->metrics, row);
}

static int add_metrics(struct listing *listing, const char *pattern)
{
	int err = 0;

	for (size_t type = 0; !err && type < listing->machine->type_count; type++) {
		struct pmc_listed_metric row = { &listing->machine->types[type] };
		const GArray *built_in = pmc_builtin_metrics(row.type);
		size_t count;

		for (guint i = 0; i < built_in->len; i++) {
			row.metric = &g_array_index(built_in, struct pmc_vendor_metric, i);
			if (*row.metric->groups)
				add_metric(listing, row, pattern);
		}
		err = pmc_vendor_metrics(row.type, &row.metric, &count, &listing->error);
		for (; count; count--, row.metric++)
			add_metric(listing, row, pattern);
	}
	return err;
}

/* -ENOENT, with the error untouched, if nothing matches. */
static int add_matches(struct listing *listing, const char *pattern)
{
	size_t before = listing->events->len + listing->metrics->len;
	int err = listing->only_metrics ? 0 : add_events(listing, pattern);

	if (!err)
		err = add_metrics(listing, pattern);
	return !err && listing->events->len + listing->metrics->len == before ? -ENOENT : err;
}

static int add_typed(struct listing *listing, const struct pmc_event_list *list)
{
	size_t before = listing->events->len;
	int err = 0;

	for (size_t i = 0; !err && i < list->count; i++)
		err = add_rows(listing, &list->events[i], true);
	/* Then all are generic names that this core lacks, and each has its note. */
	if (!err && listing->events->len == before)
		return pmc_fail(&listing->error, -ENOENT, "%s", list->notes.lines[0]);
	for (size_t i = 0; i < list->notes.count; i++)
		pmc_note("%s", list->notes.lines[i]);
	for (size_t i = 0; i < list->warnings.count; i++)
		pmc_warn("%s", list->warnings.lines[i]);
	return err;
}

static int add_operand(struct listing *listing, const char *operand)
{
	struct pmc_event_list list = {};
	struct pmc_error *error = &listing->error;
	int err = pmc_events_parse(&list, listing->machine, operand, error);

	if (!err) {
		err = add_typed(listing, &list);
	} else if (err != -EBADMSG && !pmc_role_from_synonym(operand)) {
		err = add_matches(listing, operand);
		if (err == -ENOENT && strpbrk(operand, "*? "))
			pmc_error_set(error, "no event matches '%s'", operand);
	}
	pmc_events_free(&list);
	return err;
}

static int add_metric_operand(struct listing *listing, const char *operand)
{
	int err = add_matches(listing, operand);

	if (err != -ENOENT)
		return err;
	pmc_error_set(&listing->error, "no metric matches '%s'", operand);
	if (!pmc_tables_directory())
		pmc_error_fix(&listing->error, PMC_GET_TABLES);
	return err;
}

/* JSON and CSV hold one table, which is of metrics only if there are no events. */
static void write_listing(const struct listing *listing, enum pmc_format format)
{
	bool events = listing->events->len;

	if (events)
		pmc_write_events(stdout, listing->events, format);
	if (!listing->metrics->len || (events && !pmc_is_for_people(format)))
		return;
	if (events)
		putchar('\n');
	pmc_write_metrics(stdout, listing->metrics, format);
}

static int list_machine(const struct pmc_machine *machine, char **operands, bool only_metrics,
			enum pmc_format format)
{
	g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct pmc_listed_event));
	g_autoptr(GArray) metrics = g_array_new(false, false, sizeof(struct pmc_listed_metric));
	struct listing listing = { machine, events, metrics, only_metrics };
	int err = 0;

	g_array_set_clear_func(events, clear_row);
	if (!*operands)
		err = only_metrics ? add_metric_operand(&listing, "") : add_matches(&listing, "");
	if (!*operands && !err && !pmc_tables_directory() && format == PMC_FORMAT_TABLE)
		pmc_note("for all of %s's names, descriptions and metrics, " PMC_GET_TABLES,
			 pmc_core_vendor(machine->types));
	for (; *operands && !err; operands++)
		err = (only_metrics ? add_metric_operand : add_operand)(&listing, *operands);
	if (err)
		return pmc_print_error(&listing.error,
				       err == -EBADMSG ? PMC_EXIT_FAILED : PMC_EXIT_USAGE);
	write_listing(&listing, format);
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
		} else if (pmc_is_zen(type)) {
			type->general = PMC_ZEN_COUNTERS;
		} else {
			type->general = 0xf;
			type->fixed = 0x7;
		}
	}
	pmc_note("%s", why->cause);
	pmc_note("these are %s events; --cpu MODEL shows another core's",
		 machine->types[0].table || pmc_vendor_knows(&machine->types[0]) ? "its model's" :
		 pmc_is_zen(machine->types)					 ? "every Zen's" :
					      "Intel's architectural");
}

static int list_events(const char *model, char **operands, bool only_metrics,
		       enum pmc_format format)
{
	struct pmc_machine machine;
	struct pmc_error error;
	int status, err = model ? pmc_machine_by_name(&machine, model, &error) : 0;

	if (err)
		return pmc_print_error(&error, err == -EINVAL ? PMC_EXIT_USAGE : PMC_EXIT_FAILED);
	if (!model && pmc_machine_detect(&machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (pmc_machine_check(&machine, &error))
		assume_counters(&machine, &error);
	status = list_machine(&machine, operands, only_metrics, format);
	pmc_machine_free(&machine);
	return status;
}

static int list_models(enum pmc_format format)
{
	const struct pmc_vendor_core *cores;
	struct pmc_error error;
	size_t count;

	if (pmc_vendor_cores(&cores, &count, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	pmc_write_models(stdout, cores, count, format);
	return PMC_EXIT_OK;
}

static int run(int argc, char **argv)
{
	struct pmc_output_options output = {};
	const char *model = NULL;
	int key, status = PMC_EXIT_OK;
	bool models = false, metrics = false;
	struct pmc_error error;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (key == KEY_CPU)
			model = optarg;
		else if (key == KEY_MODELS)
			models = true;
		else if (key == KEY_METRICS)
			metrics = true;
		else
			pmc_output_option(&output, key);
	}
	if (models && (model || metrics || optind < argc))
		pmc_usage_error("--models takes no --cpu, no --metrics and no pattern");

	if (models)
		status = list_models(output.render.format);
	else
		status = list_events(model, argv + optind, metrics, output.render.format);
	return pmc_flush(stdout, &error) ? pmc_print_error(&error, PMC_EXIT_FAILED) : status;
}

static const struct pmc_option options[] = {
	{ "cpu", KEY_CPU, "MODEL", "answer for this core, not for this machine" },
	{ "models", KEY_MODELS, NULL, "list the names that --cpu takes" },
	{ "metrics", KEY_METRICS, NULL, "list only metrics" },
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_MARKDOWN,
	PMC_OPTION_LATEX,
	{}
};

const struct pmc_command pmc_command_list = {
	.name = "list",
	.summary = "show events, their encodings and counters, and metrics",
	.usage = "[OPTIONS] [PATTERN or EVENT]...",
	.details =
		"An EVENT is decoded as 'pmcctl stat -e' would decode it. Anything else is a part\n"
		"of a name or a description, a group of metrics, or a pattern with * and ?.\n"
		"Needs neither root nor the module.\n",
	.example = "pmcctl list --cpu skylake mem_load\npmcctl list --cpu meteorlake 0xd1:0x40",
	.options = options,
	.run = run,
};
