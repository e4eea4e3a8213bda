// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The tables of pmcctl list. */
#include <inttypes.h>
#include <string.h>

#include "lib/amd/model.h"
#include "lib/common/text.h"
#include "lib/event/pfm.h"
#include "lib/intel/errata.h"
#include "lib/intel/model.h"
#include "lib/vendor/named.h"
#include "output/escape.h"
#include "output/memory.h"
#include "report/machine.h"

json_t *pmc_errata_json(const struct pmc_core_type *type, const struct pmc_encoding *encoding)
{
	json_t *errata = json_array();
	struct pmc_notes ids = { 0 };

	if (pmc_errata_ids(&ids, type, encoding, true))
		pmc_need(NULL);
	for (size_t i = 0; i < ids.count; i++)
		json_array_append_new(errata, json_string(ids.lines[i]));
	pmc_notes_free(&ids);
	return errata;
}

static json_t *counter_array(uint32_t counters)
{
	json_t *array = json_array();

	for (int i = 0; i < 32; i++)
		if (counters & 1U << i)
			json_array_append_new(array, json_integer(i));
	return array;
}

static bool only_names(const GArray *events)
{
	for (size_t i = 0; i < events->len; i++) {
		const struct pmc_listed_event *event =
			&g_array_index(events, struct pmc_listed_event, i);

		if (strcmp(event->text, event->encoding.name))
			return false;
	}
	return true;
}

static void add_event(struct pmc_table *table, const struct pmc_listed_event *event)
{
	const struct pmc_encoding *encoding = &event->encoding;
	g_autofree char *text = pmc_terminal_text(event->text);

	pmc_table_row(table);
	pmc_table_text(table, "event", text);
	pmc_table_text(table, "name", *encoding->name ? encoding->name : NULL);
	pmc_table_text(table, "core_type", event->type->name);
	pmc_table_textf(table, "config", "0x%04" PRIx64, encoding->config);
	pmc_table_value(table, "counters", counter_array(encoding->counters));
	if (encoding->fixed >= 0)
		pmc_table_count(table, "fixed_counter", encoding->fixed);
	if (encoding->offcore)
		pmc_table_textf(table, "offcore_rsp", "%#" PRIx64, encoding->offcore);
	if (encoding->role)
		pmc_table_text(table, "short_name", pmc_role_id(encoding->role));
	pmc_table_value(table, "errata", pmc_errata_json(event->type, encoding));
	if (encoding->frontend)
		pmc_table_textf(table, "frontend", "%#" PRIx64, encoding->frontend);
	pmc_table_text(table, "description", event->description);
}

void pmc_write_events(FILE *out, const GArray *events, enum pmc_format format)
{
	const struct pmc_table_column columns[] = {
		{ "event", only_names(events) ? NULL : "<EVENT" },
		{ "name", "<NAME" },
		{ "core_type", "<CORE" },
		{ "config", "<CONFIG" },
		{ "counters", "<COUNTERS" },
		{ "fixed_counter", "<FIXED" },
		{ "offcore_rsp", "<FILTER" },
		{ "short_name", "<SHORT NAME" },
		{ "errata", "<ERRATA" },
		{ "frontend", "<FRONT END" },
		{ "description", "<DESCRIPTION" },
		{},
	};
	struct pmc_table *table =
		pmc_table_open(out, columns, &(struct pmc_table_style){ format, .alone = true });

	for (size_t i = 0; i < events->len; i++)
		add_event(table, &g_array_index(events, struct pmc_listed_event, i));
	pmc_table_close(table);
}

static void add_metric(struct pmc_table *table, const struct pmc_listed_metric *row)
{
	const struct pmc_vendor_metric *metric = row->metric;
	g_auto(GStrv) names = g_strsplit(metric->groups, ";", -1);
	json_t *groups = json_array();

	for (char **name = names; *name; name++)
		if (**name)
			json_array_append_new(groups, pmc_json_text(*name));
	pmc_table_row(table);
	pmc_table_text(table, "metric", metric->name);
	pmc_table_text(table, "core_type", row->type->name);
	pmc_table_text(table, "unit", *metric->unit ? metric->unit : NULL);
	pmc_table_real(table, "scale", "%g", metric->scale);
	pmc_table_value(table, "groups", groups);
	pmc_table_text(table, "description", metric->description);
	pmc_table_text(table, "formula", metric->formula);
}

void pmc_write_metrics(FILE *out, const GArray *metrics, enum pmc_format format)
{
	static const struct pmc_table_column columns[] = {
		{ "metric", "<METRIC" }, { "core_type", "<CORE" },
		{ "unit", "<UNIT" },	 { "scale" },
		{ "groups", "<GROUPS" }, { "description", "<DESCRIPTION" },
		{ "formula" },		 {},
	};
	struct pmc_table *table =
		pmc_table_open(out, columns, &(struct pmc_table_style){ format, .alone = true });

	for (size_t i = 0; i < metrics->len; i++)
		add_metric(table, &g_array_index(metrics, struct pmc_listed_metric, i));
	pmc_table_close(table);
}

/* Those of a whole hybrid are shown with each of its cores. */
static json_t *aliases_of(const char *model)
{
	json_t *names = json_array();

	for (const struct pmc_model_alias *row = pmc_model_aliases; row->table; row++) {
		const char *rest = pmc_name_skip(model, row->table);

		for (size_t i = 0; rest && (!*rest || *rest == '_') && i < G_N_ELEMENTS(row->names);
		     i++)
			if (row->names[i])
				json_array_append_new(names, json_string(row->names[i]));
	}
	return names;
}

static void add_model(struct pmc_table *table, const char *model, uint32_t counters,
		      const char *names)
{
	pmc_table_row(table);
	pmc_table_text(table, "model", model);
	pmc_table_value(table, "counters", counter_array(counters));
	pmc_table_text(table, "names", names);
	pmc_table_value(table, "aliases", aliases_of(model));
}

void pmc_write_models(FILE *out, const struct pmc_vendor_core *cores, size_t count,
		      enum pmc_format format)
{
	static const struct pmc_table_column columns[] = {
		{ "model", "<MODEL" },
		{ "counters", "<COUNTERS" },
		{ "names", "<NAMES" },
		{ "aliases", "<ALSO" },
		{},
	};
	struct pmc_table *table =
		pmc_table_open(out, columns, &(struct pmc_table_style){ format, .alone = true });

	for (size_t i = 0; i < pmc_model_count + pmc_zen_model_count; i++) {
		struct pmc_core_type type = {};
		const char *names = "tables";

		if (i < pmc_model_count)
			pmc_model_apply(&type, &pmc_models[i]);
		else
			pmc_zen_apply(&type, &pmc_zen_models[i - pmc_model_count]);
		if (!pmc_vendor_knows(&type))
			names = pmc_pfm_knows(&type) ? "libpfm4" : "built-in";
		add_model(table, type.table, type.model->general, names);
	}
	for (size_t i = 0; i < count; i++)
		if (pmc_vendor_core_is_new(cores, i))
			add_model(table, cores[i].table, cores[i].general, "tables");
	pmc_table_close(table);
}
