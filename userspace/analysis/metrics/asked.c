// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The metrics that were asked for: from the formulas that a record keeps to recipes over its counts. */
#include <errno.h>
#include <string.h>

#include "analysis/metrics/asked.h"
#include "lib/event/software.h"
#include "output/escape.h"

struct linking {
	struct pmc_record *record;
	GHashTable *index;
	bool approximate;
};

static char *key_of(const char *core_type, const char *name)
{
	return g_strdup_printf("%zu %s%s", strlen(core_type ?: ""), core_type ?: "", name ?: "");
}

void pmc_formulas_index_add(GHashTable *index, json_t *row)
{
	g_hash_table_insert(index, key_of(pmc_row_text(row, "core_type"), pmc_row_text(row, "name")),
			    row);
}

GHashTable *pmc_formulas_index(const json_t *formulas)
{
	GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	json_t *row;
	size_t i;

	json_array_foreach(formulas, i, row)
		pmc_formulas_index_add(index, row);
	return index;
}

json_t *pmc_formulas_find(GHashTable *index, const char *core_type, const char *name)
{
	g_autofree char *key = key_of(core_type, name);

	return g_hash_table_lookup(index, key);
}

struct pmc_source pmc_formulas_source(json_t *row)
{
	return (struct pmc_source){ pmc_row_text(row, "name"), pmc_row_text(row, "formula"), row };
}

int pmc_formulas_resolve(void *index, const struct pmc_source *within, const char *name,
			 struct pmc_meaning *meaning, struct pmc_error *error)
{
	json_t *term = json_object_get(json_object_get(within->scope, "terms"), name), *row;

	if (json_is_number(term))
		*meaning = (struct pmc_meaning){ PMC_MEANS_NUMBER, json_number_value(term) };
	if (json_is_string(term))
		*meaning = (struct pmc_meaning){ PMC_MEANS_EVENT, .event = json_string_value(term) };
	if (term)
		return 0;
	row = pmc_formulas_find(index, pmc_row_text(within->scope, "core_type"), name);
	if (!row)
		return pmc_fail(error, -EINVAL, "the record does not say what this is");
	*meaning = (struct pmc_meaning){ PMC_MEANS_FORMULA, .formula = pmc_formulas_source(row) };
	return 0;
}

/* The formulas for part of a core estimate its share of the cycles. */
static int resolve(void *context, const struct pmc_source *within, const char *name,
		   struct pmc_meaning *meaning, struct pmc_error *error)
{
	struct linking *linking = context;
	int err = pmc_formulas_resolve(linking->index, within, name, meaning, error);

	linking->approximate |= meaning->kind == PMC_MEANS_NUMBER && meaning->number == 0 &&
				!g_ascii_strcasecmp(name, "#core_wide");
	return err;
}

bool pmc_count_has_rings(const struct pmc_count *count)
{
	struct pmc_software_event event;

	return !pmc_software_parse(&event, count->event) || event.kind->has_rings;
}

static bool stands_for_role(const struct pmc_record *record, const struct pmc_count *wanted,
			    const struct pmc_count_group *group)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (count->role == wanted->role && pmc_count_in_group(count, group))
			return count == wanted;
	return false;
}

/* Returns the event that the record lacks, or NULL. Events of unlike rings give the usual group. */
static const char *find_counts(const struct pmc_record *record, struct pmc_asked *asked)
{
	const struct pmc_recipe *recipe = asked->recipe;
	unsigned int modes = 0;

	for (guint i = 0; i < recipe->inputs->len; i++) {
		struct pmc_input *input = pmc_input_at(recipe, i);

		input->count = pmc_record_find_count(record, input->event, asked->group.core_type) ?:
				       pmc_record_find_count(record, input->event, NULL);
		if (!input->count)
			return input->event;
		if (pmc_count_has_rings(input->count))
			modes |= 1U << input->count->mode;
	}
	if (__builtin_popcount(modes) == 1)
		asked->group.mode = __builtin_ctz(modes);
	for (guint i = 0; i < recipe->inputs->len; i++) {
		struct pmc_input *input = pmc_input_at(recipe, i);

		if (stands_for_role(record, input->count, &asked->group))
			input->role = input->count->role;
	}
	return recipe->lacks;
}

static int describe(struct pmc_asked *asked, const json_t *row, struct pmc_error *error)
{
	const char *source = pmc_row_text(row, "source"), *unit = pmc_row_text(row, "unit");
	const json_t *scale = json_object_get(row, "scale");
	const struct pmc_recipe *recipe = asked->recipe;
	bool built_in = !g_strcmp0(source, "built-in");
	struct pmc_formula formula = {
		.key = pmc_row_text(row, "name"),
		/* Another formula under the user's name is another metric. */
		.text = g_strcmp0(source, "user") ? NULL : pmc_row_text(row, "formula"),
		.percent = !g_strcmp0(unit, "%") && json_number_value(scale) == 100,
		.is_count = recipe && pmc_recipe_counts(recipe),
	};
	int id;

	formula.bounded = formula.percent && built_in;
	formula.unit = formula.percent || !unit || pmc_looks_like_formula(unit) ? NULL : unit;
	asked->scale = json_is_number(scale) && !formula.percent ? json_number_value(scale) : 1;
	asked->meaning = pmc_row_text(row, "description") ?: pmc_row_text(row, "formula");
	id = built_in ? pmc_standard_metric(formula.key) : -1;
	id = id < 0 ? pmc_metric_add(&formula) : id;
	if (id < 0)
		return pmc_fail(error, -EINVAL, "there are more than %d different metrics",
				PMC_MAX_METRICS);
	asked->id = id;
	return 0;
}

static int add_asked(struct linking *linking, json_t *row, struct pmc_error *error)
{
	struct pmc_record *record = linking->record;
	struct pmc_source source = pmc_formulas_source(row);
	struct pmc_asked *asked = g_new0(struct pmc_asked, 1);
	const char *lacks;

	g_ptr_array_add(record->asked, asked);
	asked->group.core_type = pmc_row_text(row, "core_type");
	linking->approximate = false;
	asked->recipe = pmc_recipe_link(&source, resolve, linking, error);
	if (!asked->recipe)
		return -EINVAL;
	asked->approximate = linking->approximate;
	asked->note = pmc_row_text(row, "note");
	lacks = find_counts(record, asked);
	if (lacks && !asked->note)
		asked->note = pmc_record_textf(record, "it needs %s, which was not counted", lacks);
	if (asked->note) {
		g_clear_pointer(&asked->recipe, pmc_recipe_free);
		/* It has no value in any, and so needs no group of its own. */
		pmc_for_each(const struct pmc_count, count, record->counts) {
			if (!g_strcmp0(count->core_type, asked->group.core_type)) {
				asked->group.mode = count->mode;
				break;
			}
		}
	}
	return describe(asked, row, error);
}

static int check_rows(const json_t *formulas, GHashTable *index, struct pmc_error *error)
{
	json_t *row;
	size_t i;

	if (!json_is_array(formulas) || json_array_size(formulas) > PMC_MAX_FORMULAS)
		return pmc_fail(error, -EINVAL, "formulas must be a list of at most %d",
				PMC_MAX_FORMULAS);
	json_array_foreach(formulas, i, row) {
		if (!pmc_row_text(row, "name") || !pmc_row_text(row, "formula"))
			return pmc_fail(error, -EINVAL, "formulas[%zu] lacks a name or a formula", i);
		if (!pmc_is_metric_name(pmc_row_text(row, "name")) &&
		    json_is_true(json_object_get(row, "shown")))
			return pmc_fail(error, -EINVAL, "formulas[%zu].name cannot name a metric", i);
	}
	if (g_hash_table_size(index) != json_array_size(formulas))
		return pmc_fail(error, -EINVAL, "formulas has a name twice for one core type");
	return 0;
}

static void free_asked(void *asked)
{
	pmc_recipe_free(((struct pmc_asked *)asked)->recipe);
	g_free(asked);
}

int pmc_asked_link(struct pmc_record *record, struct pmc_error *error)
{
	g_autoptr(GHashTable) index = record->formulas ? pmc_formulas_index(record->formulas) : NULL;
	struct linking linking = { record, index };
	int err = index ? check_rows(record->formulas, index, error) : 0;

	g_ptr_array_set_free_func(record->asked, free_asked);
	g_ptr_array_set_size(record->asked, 0);
	for (size_t i = 0; !err && i < json_array_size(record->formulas); i++) {
		json_t *row = json_array_get(record->formulas, i);

		if (json_is_true(json_object_get(row, "shown")))
			err = add_asked(&linking, row, error);
	}
	if (err)
		g_ptr_array_set_size(record->asked, 0);
	return err;
}

const struct pmc_asked *pmc_asked_find(const struct pmc_record *record, enum pmc_metric_id id,
				       const struct pmc_count_group *group)
{
	pmc_for_each(const struct pmc_asked, asked, record->asked)
		if (asked->id == id && (!group || pmc_same_group(&asked->group, group)))
			return asked;
	return NULL;
}
