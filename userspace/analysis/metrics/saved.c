// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding the events of formulas among the counts of a finished record, whoever made it. */
#include <errno.h>
#include <string.h>

#include "analysis/metrics/request.h"
#include "lib/common/text.h"
#include "lib/vendor/identify.h"
#include "lib/intel/model.h"
#include "record/vendor.h"

struct finder {
	const struct pmc_record *record;
	const struct pmc_machine *machine; /* without types if the CPU is not known */
	enum pmc_mode usual; /* of an event that names no ring */
};

/* @text without its PMU and its rings, which go to @mode if it has any. */
static char *bare_name(const char *text, enum pmc_mode *mode)
{
	const char *slash = g_str_has_prefix(text, "cpu") ? strchr(text, '/') : NULL;
	char *name = g_strdup(slash ? slash + 1 : text), *end = name + strlen(name);

	if (end > name && end[-1] == '/')
		*--end = '\0';
	if (end - name > 2 && strchr("uk", end[-1]) && strchr(":/", end[-2])) {
		*mode = end[-1] == 'u' ? PMC_MODE_USER : PMC_MODE_KERNEL;
		end[-2] = '\0';
	}
	return name;
}

static bool same_code(const struct finder *finder, size_t type, const char *a, const char *b)
{
	struct pmc_event_list list = { .for_metrics = true };
	bool same = !pmc_events_parse(&list, finder->machine, a, NULL) && list.count == 1 &&
		    !pmc_events_parse(&list, finder->machine, b, NULL) && list.count == 2 &&
		    pmc_same_event(list.events, list.events + 1, type);

	pmc_events_free(&list);
	return same;
}

/* The bare name of an event, as the parser takes it. Text that starts with '@' would be a file. */
static char *typed(const char *name)
{
	return strchr(name, ',') || *name == '@' ? g_strdup_printf("cpu/%s/", name) :
						   g_strdup(name);
}

static bool matches(const struct pmc_binding *binding, const struct pmc_count *count,
		    const char *name, bool by_code)
{
	const struct finder *finder = binding->context;
	enum pmc_mode ignored;
	g_autofree char *own = bare_name(count->event, &ignored);
	g_autofree char *a = typed(name), *b = typed(own);

	if (by_code)
		return same_code(finder, binding->type - finder->machine->types, a, b);
	return pmc_name_equal(own, name) || (count->name && pmc_name_equal(count->name, name)) ||
	       (count->role && count->role == pmc_role_from_id(name)) ||
	       (count->role && count->role <= PMC_ROLE_CYCLES && !strpbrk(name, ",:") &&
		count->role == pmc_role_from_name(name));
}

static int find(const struct pmc_binding *binding, const char *text, bool own, const char **event,
		struct pmc_error *error)
{
	const struct finder *finder = binding->context;
	enum pmc_mode mode = finder->usual;
	g_autofree char *name = bare_name(text, &mode);
	g_autofree char *pmu = g_strdup_printf("cpu_%s/", binding->core_type ?: "");
	bool is_time = !strcmp(name, PMC_DURATION_TIME);

	if (binding->core_type && g_str_has_prefix(text, "cpu_") && !g_str_has_prefix(text, pmu))
		return 0;
	for (int by_code = 0; by_code <= !!binding->type; by_code++) {
		pmc_for_each(const struct pmc_count, count, finder->record->counts) {
			if ((count->mode == mode || !pmc_count_has_rings(count)) &&
			    (is_time || !g_strcmp0(count->core_type, binding->core_type)) &&
			    pmc_count_total(count).status != PMC_NOT_MEASURED &&
			    matches(binding, count, name, by_code)) {
				*event = count->event;
				return 0;
			}
		}
	}
	return 0;
}

/* perf narrows every event to user mode for a user who may see no more. */
static enum pmc_mode usual_mode(const struct pmc_record *record)
{
	unsigned int modes = 0;

	pmc_for_each(const struct pmc_count, count, record->counts)
		if (pmc_count_has_rings(count))
			modes |= 1U << count->mode;
	return __builtin_popcount(modes) == 1 ? __builtin_ctz(modes) : PMC_MODE_ALL;
}

/* The model of a hybrid lists its tables, each of which starts with the name of the whole. */
static void find_machine(struct pmc_machine *machine, const char *model)
{
	g_autofree char *name = g_strndup(model, strstr(model, " + ") ? strcspn(model, "_ ") : 64);

	if (pmc_machine_by_name(machine, name, NULL))
		*machine = (struct pmc_machine){ 0 };
}

static const struct pmc_core_type *find_type(const struct pmc_machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->type_count; i++)
		if (name ? !strcmp(name, pmc_core_perf_name(&machine->types[i])) :
			   machine->type_count == 1)
			return &machine->types[i];
	return NULL;
}

/* On a hybrid, a count of no core type is a time or the like. */
static size_t make_bindings(struct finder *finder, struct pmc_binding *bindings)
{
	const struct pmc_record *record = finder->record;
	size_t n = 0;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		size_t i = 0;

		while (i < n && g_strcmp0(bindings[i].core_type, count->core_type))
			i++;
		if (count->core_type && i == n && n < PMC_MAX_TYPES)
			bindings[n++].core_type = count->core_type;
	}
	for (size_t i = 0; i < MAX(n, 1); i++) {
		const char *name = n ? bindings[i].core_type : NULL;
		const struct pmc_core_type *type = find_type(finder->machine, name);
		bool single = type && pmc_core_bit(type) & E_CORES;

		bindings[i] =
			(struct pmc_binding){ name,
					      type,
					      single ? PMC_NO : record->machine.smt,
					      .lack = "was not counted",
					      .find = find,
					      .context = finder,
					      .amd = pmc_record_vendor(record) == PMC_FROM_AMD };
	}
	return MAX(n, 1);
}

int pmc_request_apply(const struct pmc_metric_request *request, struct pmc_record *record,
		      const struct pmc_machine *cpu, struct pmc_error *error)
{
	struct pmc_machine named = { 0 };
	struct finder finder = { record, cpu ?: &named, usual_mode(record) };
	struct pmc_binding bindings[PMC_MAX_TYPES];
	int err;

	if (!cpu && record->machine.model)
		find_machine(&named, record->machine.model);
	record->formulas = record->formulas ?: json_array();
	err = pmc_request_bind(request, bindings, make_bindings(&finder, bindings),
			       record->formulas, error);
	pmc_machine_free(&named);
	if (err && err != -ENODATA)
		return err;
	return pmc_asked_link(record, error) ?: err;
}
