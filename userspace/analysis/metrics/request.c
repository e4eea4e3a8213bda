// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From -M and --metric to the formulas that a record keeps, with the meaning of every name in them. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/metrics/builtin.h"
#include "analysis/metrics/request.h"
#include "lib/core/model.h"

#define USER "user"
#define BUILT_IN "built-in"
#define VENDOR "vendor"

struct binder {
	const struct pmc_metric_request *request;
	const struct pmc_binding *binding;
	json_t *formulas;
	GHashTable *index;
	GHashTable *fresh; /* the rows that were not there before: only their names are looked up */
	GPtrArray *shown; /* rows, in the order in which they were asked for */
	size_t n_usable;
};

int pmc_request_names(struct pmc_metric_request *request, const char *list, struct pmc_error *error)
{
	g_auto(GStrv) names = g_strsplit_set(*list ? list : ",", ",;", -1);

	request->names = request->names ?: g_ptr_array_new_with_free_func(g_free);
	for (char **name = names; *name; name++) {
		if (!*g_strstrip(*name))
			return pmc_fail(error, -EINVAL, "-M '%.200s' has an empty name", list);
		g_ptr_array_add(request->names, g_strdup(*name));
	}
	return 0;
}

int pmc_request_define(struct pmc_metric_request *request, const char *text,
		       struct pmc_error *error)
{
	const char *equals = strchr(text, '=');
	g_autofree char *name = g_strstrip(g_strndup(text, equals ? equals - text : 0));
	g_autoptr(GArray) nodes = NULL;
	struct pmc_error inner;

	if (!pmc_is_metric_name(name + (*name == '#'))) {
		pmc_error_set(error, "--metric takes NAME=FORMULA, not '%.200s'", text);
		pmc_error_fix(error,
			      "start it with a name of up to %d letters, digits, '_' and '.'",
			      PMC_MAX_METRIC_NAME);
		return -EINVAL;
	}
	request->definitions = request->definitions ?: json_object();
	if (json_object_get(request->definitions, name))
		return pmc_fail(error, -EINVAL, "%s is defined twice", name);
	text = equals + 1 + strspn(equals + 1, " ");
	nodes = pmc_formula_parse(text, &inner);
	if (!nodes)
		return pmc_fail(error, -EINVAL, "the formula of %s: %s", name, inner.cause);
	if (*name == '#' && (nodes->len > 1 || pmc_node_at(nodes, 0)->op != PMC_OP_NUMBER))
		return pmc_fail(error, -EINVAL, "%s is a constant, so it must be a number", name);
	pmc_json_set(request->definitions, name, json_string(text));
	return 0;
}

void pmc_request_clear(struct pmc_metric_request *request)
{
	g_clear_pointer(&request->names, g_ptr_array_unref);
	json_decref(request->definitions);
	request->definitions = NULL;
}

bool pmc_same_event(const struct pmc_event *a, const struct pmc_event *b, size_t type)
{
	const struct pmc_encoding *x = &a->on[type], *y = &b->on[type];

	if (!x->present || !y->present || a->user != b->user || a->kernel != b->kernel)
		return false;
	/* These have one code for their fixed counter, and another for the general ones. */
	if (x->role && x->role == y->role && x->role <= PMC_ROLE_CYCLES)
		return true;
	return x->config == y->config && x->offcore == y->offcore && x->frontend == y->frontend;
}

static bool is_from(const json_t *row, const char *source)
{
	return !g_strcmp0(pmc_row_text(row, "source"), source);
}

/* The row of @metric under @name, which is added if need be; or NULL. */
static json_t *get_row(struct binder *binder, const char *name, const char *source,
		       const struct pmc_vendor_metric *metric, struct pmc_error *error)
{
	const char *core_type = binder->binding->core_type;
	json_t *row = pmc_formulas_find(binder->index, core_type, name);

	if (row &&
	    (!is_from(row, source) || g_strcmp0(pmc_row_text(row, "formula"), metric->formula))) {
		if (!is_from(row, USER) && is_from(row, source))
			return row;
		pmc_error_set(error, "%s is already the name of another formula", name);
		pmc_error_fix(error, "give --metric another name");
		return NULL;
	}
	if (row)
		return row;
	if (json_array_size(binder->formulas) == PMC_MAX_FORMULAS) {
		pmc_error_set(error, "there are more than %d formulas", PMC_MAX_FORMULAS);
		return NULL;
	}
	row = json_pack("{s:s, s:s?, s:s, s:b, s:o, s:{}}", "name", name, "core_type", core_type,
			"source", source, "shown", false, "formula", pmc_json_text(metric->formula),
			"terms");
	if (*metric->unit || metric->scale != 1) {
		pmc_json_set(row, "scale", pmc_json_real(metric->scale));
		pmc_json_set(row, "unit", pmc_json_text(metric->unit));
	}
	json_array_append_new(binder->formulas, row);
	pmc_formulas_index_add(binder->index, row);
	g_hash_table_add(binder->fresh, row);
	return row;
}

static json_t *get_user_row(struct binder *binder, const char *name, struct pmc_error *error)
{
	struct pmc_vendor_metric metric = { name, pmc_row_text(binder->request->definitions, name),
					    .scale = 1, .unit = "" };

	return get_row(binder, name, USER, &metric, error);
}

static const GArray *builtins_of(const struct pmc_binding *binding)
{
	static const struct pmc_core_type some_zen = { .id = PMC_CORE_TYPE_ZEN };

	return pmc_builtin_metrics(binding->type ?: binding->amd ? &some_zen : NULL);
}

static const struct pmc_vendor_metric *find_builtin(const struct binder *binder, const char *name)
{
	const GArray *metrics = builtins_of(binder->binding);

	for (guint i = 0; i < metrics->len; i++)
		if (!strcmp(g_array_index(metrics, struct pmc_vendor_metric, i).name, name))
			return &g_array_index(metrics, struct pmc_vendor_metric, i);
	return NULL;
}

/* These return 1 if @name is a metric, which then has a row. */
static int try_builtin(struct binder *binder, const char *name, struct pmc_error *error)
{
	const struct pmc_vendor_metric *metric;
	g_auto(GStrv) parts = g_strsplit(name, "@", 3);
	bool wrapped = g_strv_length(parts) == 3 && !*parts[2] && g_str_has_prefix(name, "cpu");

	metric = find_builtin(binder, wrapped ? parts[1] : name);
	return !metric ? 0 : get_row(binder, name, BUILT_IN, metric, error) ? 1 : -EINVAL;
}

static int try_vendor(struct binder *binder, const char *name, struct pmc_error *error)
{
	const struct pmc_core_type *type = binder->binding->type;
	const struct pmc_vendor_metric *metric = NULL;
	int err = type ? pmc_vendor_metric_find(type, name, &metric, error) : 0;

	return err || !metric ? err : get_row(binder, name, VENDOR, metric, error) ? 1 : -EINVAL;
}

/* A formula writes '@' where an event has '/'. */
static int find_event(struct binder *binder, const json_t *row, const char *name,
		      const char **event, struct pmc_error *error)
{
	const struct pmc_binding *binding = binder->binding;
	g_autofree char *text = g_strdelimit(g_strdup(name), "@", '/');
	/* Only the vendor's names have a dot, and those differ between core types. */
	bool own = !is_from(row, USER) && (strchr(name, '.') || !strcmp(name, "slots"));

	*event = NULL;
	return binding->find(binding, text, own, event, error);
}

static int define_function(struct binder *binder, const json_t *row, const char *name,
			   double *value, struct pmc_error *error)
{
	const char *argument = strchr(name, '(') + 1, *event;
	g_autofree char *bare = g_strndup(argument, strlen(argument) - 1);
	int err = find_event(binder, row, bare, &event, error);

	if (g_str_has_prefix(name, "has_event"))
		*value = event != NULL;
	else if (event && g_str_has_prefix(name, "source_count"))
		*value = 1;
	return err == -EINVAL ? 0 : err;
}

/* Whether the user has given the constant a value. */
static bool find_given(const struct binder *binder, const char *name, double *value)
{
	const char *key;
	json_t *text;

	json_object_foreach(binder->request->definitions, key, text) {
		const char *number = json_string_value(text);

		if (!g_ascii_strcasecmp(key, name)) {
			*value = g_ascii_strtod(number + strspn(number, "( \t\n"), NULL);
			return true;
		}
	}
	return false;
}

static int define_constant(struct binder *binder, const char *name, double *value,
			   struct pmc_error *error)
{
	struct pmc_binding binding = *binder->binding;
	double smt;

	if (find_given(binder, "#smt_on", &smt))
		binding.smt = smt != 0 ? PMC_YES : PMC_NO;
	if (find_given(binder, name, value) || pmc_binding_constant(&binding, name, value))
		return 0;
	return pmc_fail(error, -EINVAL, "there is no such constant");
}

/* A name of the user's that means nothing is an error. In other formulas it only cannot be had. */
static int define_name(struct binder *binder, json_t *row, const char *name,
		       struct pmc_error *error)
{
	json_t *known = pmc_formulas_find(binder->index, binder->binding->core_type, name);
	bool user = is_from(row, USER);
	struct pmc_error why;
	const char *event;
	int found = 0, err;

	if (user && json_object_get(binder->request->definitions, name))
		return get_user_row(binder, name, error) ? 0 : -EINVAL;
	if (user && known)
		return 0;
	if (!user)
		found = (is_from(row, VENDOR) ? try_vendor : try_builtin)(binder, name, error);
	if (found)
		return MIN(found, 0);
	err = find_event(binder, row, name, &event, &why);
	if (!event && (!err || err == -EINVAL))
		found = try_builtin(binder, name, error) ?:
				user			 ? try_vendor(binder, name, error) :
							   0;
	if (found)
		return MIN(found, 0);
	if (err && (user || err != -EINVAL)) {
		*error = why;
		return err;
	}
	pmc_json_set(json_object_get(row, "terms"), name, pmc_json_text(event));
	return 0;
}

static int define(struct binder *binder, json_t *row, const char *name, struct pmc_error *error)
{
	double value = NAN;
	int err;

	if (*name == '#')
		err = define_constant(binder, name, &value, error);
	else if (strchr(name, '('))
		err = define_function(binder, row, name, &value, error);
	else
		return define_name(binder, row, name, error);
	pmc_json_set(json_object_get(row, "terms"), name, pmc_json_real(value));
	return err == -EINVAL && !is_from(row, USER) ? 0 : err;
}

static bool has_bare_hyphen(const char *text)
{
	for (const char *at = text; (at = strchr(at, '-')); at++)
		if (at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalpha(at[1]))
			return true;
	return false;
}

static int resolve(void *context, const struct pmc_source *within, const char *name,
		   struct pmc_meaning *meaning, struct pmc_error *error)
{
	struct binder *binder = context;
	json_t *row = within->scope;
	int err = 0;

	if (g_hash_table_contains(binder->fresh, row) &&
	    !json_object_get(json_object_get(row, "terms"), name))
		err = define(binder, row, name, error);
	if (err && has_bare_hyphen(within->text))
		pmc_error_fix(error,
			      "'-' subtracts; within a name write '\\-', as in branch\\-misses");
	return err ?: pmc_formulas_resolve(binder->index, within, name, meaning, error);
}

/* The vendor's run to a page, and say the most in their first clause. */
static json_t *summary_of(const char *description)
{
	const char *end = strstr(description, ". ");
	g_autofree char *text = g_strndup(description, end ? (size_t)(end - description) : 512);

	return pmc_json_text(text);
}

static int show(struct binder *binder, json_t *row, const char *description, bool optional,
		struct pmc_error *error)
{
	const struct pmc_binding *binding = binder->binding;
	g_autofree char *note = NULL;
	struct pmc_recipe *recipe;
	struct pmc_source source;
	int err = 0;

	if (!row)
		return -EINVAL;
	if (g_ptr_array_find(binder->shown, row, NULL))
		return 0;
	source = pmc_formulas_source(row);
	recipe = pmc_recipe_link(&source, resolve, binder, error);
	if (!recipe)
		return -EINVAL;
	if (recipe->lacks)
		note = g_strdup_printf("it needs %s, which %s%s", recipe->lacks,
				       *recipe->lacks == '#' ? "is not known" : binding->lack,
				       has_bare_hyphen(source.text) ? " ('-' in a name is '\\-')" :
								      "");
	else if (binding->adopt)
		err = binding->adopt(binding, recipe, optional, error);
	pmc_recipe_free(recipe);
	if (err == -E2BIG)
		note = g_strdup(
			"its events do not fit in the one pass; 'pmcctl stat' takes several");
	else if (err)
		return err;
	if (note)
		pmc_json_set(row, "note", pmc_json_text(note));
	binder->n_usable += !json_object_get(row, "note");
	if (description && *description)
		pmc_json_set(row, "description", summary_of(description));
	pmc_json_set(row, "shown", json_true());
	g_ptr_array_add(binder->shown, row);
	return 0;
}

/* Returns how many of @metrics are named @name, or else are in that group. */
static int show_matches(struct binder *binder, const char *name, const char *source,
			const struct pmc_vendor_metric *metrics, size_t n, struct pmc_error *error)
{
	int found = 0;

	for (int by_group = 0; by_group < 2 && !found; by_group++) {
		for (const struct pmc_vendor_metric *one = metrics; one < metrics + n; one++) {
			int err;

			if (by_group ? !pmc_vendor_metric_in_group(one, name) :
				       g_ascii_strcasecmp(one->name, name))
				continue;
			err = show(binder, get_row(binder, one->name, source, one, error),
				   one->description, by_group, error);
			if (err)
				return err;
			found++;
		}
	}
	return found;
}

static int show_name(struct binder *binder, const char *name, struct pmc_error *error)
{
	const struct pmc_binding *binding = binder->binding;
	const GArray *built_in = builtins_of(binding);
	json_t *saved = pmc_formulas_find(binder->index, binding->core_type, name);
	const struct pmc_vendor_metric *metrics = NULL;
	size_t n = 0;
	int found;

	if (json_object_get(binder->request->definitions, name))
		return 1;
	if (saved && !g_hash_table_contains(binder->fresh, saved))
		return show(binder, saved, NULL, false, error) ?: 1;
	found = show_matches(binder, name, BUILT_IN, (void *)built_in->data, built_in->len, error);
	if (!found && binding->type)
		found = pmc_vendor_metrics(binding->type, &metrics, &n, error);
	return found ?: n ? show_matches(binder, name, VENDOR, metrics, n, error) : 0;
}

static int refuse_name(const struct pmc_binding *binding, const char *name, struct pmc_error *error)
{
	if (!binding->type) {
		pmc_error_set(error, "'%.128s' is no metric or group that every CPU has", name);
		pmc_error_fix(error, "say which CPU this was, as in --cpu %s",
			      binding->amd ? "zen4" : "skylake");
	} else if (pmc_builtin_metric_exists(name)) {
		pmc_error_set(error, "pmcctl has no formula for %s on this CPU", name);
	} else {
		pmc_error_set(error, "there is no metric or group '%.128s' for this CPU", name);
		pmc_error_fix(error, "'pmcctl list --metrics' shows them%s",
			      pmc_vendor_knows(binding->type) ?
				      "" :
				      "; for the vendor's, " PMC_GET_TABLES);
	}
	return -EINVAL;
}

static int show_all(struct binder *binder, const struct pmc_binding *bindings, size_t n,
		    struct pmc_error *error)
{
	const GPtrArray *names = binder->request->names;
	const char *name;
	json_t *text;

	json_object_foreach(binder->request->definitions, name, text) {
		for (size_t i = 0; i < n && *name != '#'; i++) {
			int err;

			binder->binding = &bindings[i];
			err = show(binder, get_user_row(binder, name, error), NULL, false, error);
			if (err)
				return err;
		}
	}
	for (guint k = 0; names && k < names->len; k++) {
		bool known = false;

		for (size_t i = 0; i < n; i++) {
			int found;

			binder->binding = &bindings[i];
			found = show_name(binder, names->pdata[k], error);
			if (found < 0)
				return found;
			known |= found > 0;
		}
		if (!known)
			return refuse_name(bindings, names->pdata[k], error);
	}
	return 0;
}

/* Those that were asked for go last, in that order. */
static void sort_rows(struct binder *binder)
{
	for (size_t i = json_array_size(binder->formulas); i--;) {
		json_t *row = json_array_get(binder->formulas, i);

		if (g_ptr_array_find(binder->shown, row, NULL)) {
			json_incref(row);
			json_array_remove(binder->formulas, i);
		}
	}
	pmc_for_each(json_t, row, binder->shown)
		json_array_append_new(binder->formulas, row);
}

int pmc_request_bind(const struct pmc_metric_request *request, const struct pmc_binding *bindings,
		     size_t n, json_t *formulas, struct pmc_error *error)
{
	g_autoptr(GHashTable) index = pmc_formulas_index(formulas);
	g_autoptr(GHashTable) fresh = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) shown = g_ptr_array_new();
	struct binder binder = { request, bindings, formulas, index, fresh, shown };
	int err = show_all(&binder, bindings, n, error);

	if (err)
		return err;
	sort_rows(&binder);
	if (binder.n_usable || !shown->len)
		return 0;
	return pmc_fail(error, -ENODATA, "%s cannot be worked out: %s",
			pmc_row_text(shown->pdata[0], "name"),
			pmc_row_text(shown->pdata[0], "note"));
}
