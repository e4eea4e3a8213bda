// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The "parts" of a saved record and of its regions, written and read. */
#include <string.h>

#include "record/json_read.h"
#include "record/json_write.h"
#include "record/owner.h"

static bool has_runs(const struct pmc_record *record, struct pmc_part part)
{
	return record->n_runs > 1 && pmc_record_owner(record, part)->kind == PMC_OWNER_IS_TARGET;
}

static void set_pass(json_t *object, const struct pmc_series *series, struct pmc_where where,
		     bool in_region)
{
	struct pmc_value sum = pmc_series_sum(series, where);
	json_t *runs;

	pmc_json_set(object, "status", json_string(pmc_status_name(sum.status)));
	pmc_set_value(object, pmc_value_mean(sum), in_region);
	if (sum.absent)
		pmc_json_set(object, "ran", json_false());
	if (sum.absent || !pmc_usable(sum.status) || series->record->n_runs < 2)
		return;
	pmc_json_set(object, "total", pmc_totals_json(sum, in_region));
	if (!has_runs(series->record, where.part))
		return;
	runs = json_array();
	for (where.run = 0; where.run < series->record->n_runs; where.run++)
		json_array_append_new(runs,
				      pmc_share_json(pmc_series_get(series, where), in_region));
	pmc_json_set(object, "runs", runs);
}

static json_t *count_json(const struct pmc_record_region *region, const struct pmc_count *count,
			  struct pmc_part part)
{
	const struct pmc_series *series = pmc_record_series(region, count);
	const struct pmc_pass_values *first = series->passes->len ? series->passes->pdata[0] : NULL;
	json_t *object = pmc_event_json(count), *passes;

	set_pass(object, series, (struct pmc_where){ PMC_ALL, PMC_ALL, part }, region);
	if (first && series->record->n_passes > 1)
		pmc_json_set(object, "pass", json_integer(first->pass + 1));
	if (series->passes->len < 2)
		return object;
	passes = json_array();
	pmc_for_each(const struct pmc_pass_values, values, series->passes) {
		json_t *one = json_pack("{s:i}", "pass", values->pass + 1);

		set_pass(one, series, (struct pmc_where){ PMC_ALL, values->pass, part }, region);
		json_array_append_new(passes, one);
	}
	pmc_json_set(object, "per_pass", passes);
	return object;
}

static void set_calls(json_t *object, const char *key, struct pmc_value value)
{
	pmc_json_set(object, key, pmc_json_count_if(pmc_usable(value.status), value.calls));
}

static void set_all_calls(json_t *object, const struct pmc_record *record,
			  const struct pmc_record_region *region, struct pmc_part part)
{
	struct pmc_value sum = pmc_owner_calls(region, part, PMC_ALL);
	json_t *runs;

	set_calls(object, "calls", pmc_value_mean(sum));
	if (record->n_runs > 1)
		set_calls(object, "total_calls", sum);
	if (!has_runs(record, part))
		return;
	runs = json_array();
	for (int run = 0; run < record->n_runs; run++) {
		json_t *one = json_object();

		set_calls(one, "calls", pmc_owner_calls(region, part, run));
		json_array_append_new(runs, one);
	}
	pmc_json_set(object, "runs", runs);
}

/* The kernel cuts a command's name anywhere, even inside a character. */
static void set_name(json_t *object, const char *name)
{
	g_autoptr(GString) hex = NULL;

	pmc_json_set(object, "name", pmc_json_text(name));
	if (!name || g_utf8_validate(name, -1, NULL))
		return;
	for (hex = g_string_new(NULL); *name; name++)
		g_string_append_printf(hex, "%02x", (unsigned char)*name);
	pmc_json_set(object, "name_hex", json_string(hex->str));
}

static json_t *owner_json(const struct pmc_record *record, const struct pmc_record_region *region,
			  struct pmc_part part)
{
	const struct pmc_owner *owner = pmc_record_owner(record, part);
	json_t *object = json_pack("{s:s}", "kind", pmc_owner_kind_name(owner->kind));
	json_t *counts = json_array();

	pmc_json_set(
		object, "id",
		pmc_json_count_if(pmc_owner_has_id(owner) && owner->id <= INT64_MAX, owner->id));
	set_name(object, owner->name);
	if (region)
		set_all_calls(object, record, region, part);
	pmc_for_each(const struct pmc_count, count, record->counts)
		json_array_append_new(counts, count_json(region, count, part));
	pmc_json_set(object, "counts", counts);
	return object;
}

void pmc_set_owners(json_t *object, const struct pmc_record *record,
		    const struct pmc_record_region *region)
{
	g_autoptr(GArray) owners = pmc_record_owners(record, region);
	g_autoptr(json_t) list = json_array();

	for (guint i = 0; i < owners->len; i++)
		json_array_append_new(list, owner_json(record, region,
						       g_array_index(owners, struct pmc_part, i)));
	if (owners->len)
		json_object_set(object, "parts", list);
}

/* To g_free(); or NULL. */
static char *read_name(struct pmc_reader *reader, const json_t *object)
{
	const char *name = json_string_value(pmc_read_typed(reader, object, "name", JSON_STRING));
	const char *hex =
		json_string_value(pmc_read_typed(reader, object, "name_hex", JSON_STRING));
	GString *bytes;

	if (!hex)
		return g_strdup(name);
	for (bytes = g_string_new(NULL); *hex; hex += 2) {
		int high = g_ascii_xdigit_value(hex[0]), low = g_ascii_xdigit_value(hex[1]);

		if (high < 0 || low < 0 || !(high | low)) {
			pmc_read_refuse(reader, "name_hex",
					"must be bytes in hexadecimal, without 00");
			break;
		}
		g_string_append_c(bytes, (char)(16 * high + low));
	}
	return g_string_free(bytes, false);
}

static enum pmc_owner_kind read_kind(struct pmc_reader *reader, const json_t *object)
{
	const char *name = pmc_read_required_text(reader, object, "kind");

	for (enum pmc_owner_kind kind = 0; kind < PMC_OWNER_KINDS; kind++)
		if (!strcmp(name, pmc_owner_kind_name(kind)))
			return kind;
	pmc_read_refuse(reader, "kind", "is not a known kind of part");
	return PMC_OWNER_IS_OTHER;
}

static void read_calls(struct pmc_reader *reader, const json_t *object,
		       struct pmc_record_region *region, struct pmc_part part)
{
	struct pmc_where where = { PMC_ALL, 0, part };
	uint32_t n_runs = pmc_series_sum(&region->calls, PMC_OVERALL).runs ?: 1;
	json_t *runs = pmc_read_typed(reader, object, "runs", JSON_ARRAY), *run;
	struct pmc_value value = {
		.calls = pmc_read_optional(reader, object, "calls", INT64_MAX / n_runs) * n_runs
	};
	size_t i;

	value.calls = pmc_read_optional(reader, object, "total_calls", INT64_MAX) ?: value.calls;
	pmc_read_check(reader, "calls", pmc_series_add_part(&region->calls, 0, part, &value));
	json_array_foreach(runs, i, run) {
		value.calls = pmc_read_optional(reader, run, "calls", INT64_MAX);
		where.run = (int)i;
		pmc_read_check(reader, "runs",
			       pmc_series_add_owner_run(&region->calls, where, &value));
	}
}

static void read_counts(struct pmc_reader *reader, const json_t *object,
			struct pmc_record_region *region, struct pmc_part part)
{
	json_t *counts = pmc_read_typed(reader, object, "counts", JSON_ARRAY);
	size_t outer = strlen(reader->place);

	for (size_t i = 0; i < json_array_size(counts) && !reader->err; i++) {
		const json_t *one = json_array_get(counts, i);
		struct pmc_count *count;

		snprintf(reader->place + outer, sizeof(reader->place) - outer, "counts[%zu].", i);
		count = pmc_record_match_count(
			reader->record, pmc_read_required_text(reader, one, "event"),
			json_string_value(pmc_read_typed(reader, one, "core_type", JSON_STRING)),
			i);
		if (!count)
			pmc_read_refuse(reader, "event", "is not one of the record's");
		else
			pmc_read_owner_series(reader, one, count,
					      region ? pmc_record_open_series(region, count) :
						       &count->values,
					      region, part);
	}
}

/* Each becomes an owner of its own: nothing in a file says that two are the same process. */
void pmc_read_owners(struct pmc_reader *reader, const json_t *object,
		     struct pmc_record_region *region)
{
	json_t *list = pmc_read_typed(reader, object, "parts", JSON_ARRAY);
	size_t outer = strlen(reader->place), targets = 0;

	for (size_t i = 0; i < json_array_size(list) && !reader->err; i++) {
		const json_t *one = json_array_get(list, i);
		g_autofree char *name = NULL;
		struct pmc_owner owner;
		struct pmc_part part;

		snprintf(reader->place + outer, sizeof(reader->place) - outer, "parts[%zu].", i);
		owner.kind = read_kind(reader, one);
		owner.id = pmc_read_optional(reader, one, "id", INT64_MAX);
		name = read_name(reader, one);
		owner.name = name;
		if (owner.kind == PMC_OWNER_IS_TARGET && targets++)
			pmc_read_refuse(reader, "kind", "is that of a second target");
		part = pmc_record_add_owner(reader->record, owner);
		pmc_record_list_owner(reader->record, region, part);
		if (region)
			read_calls(reader, one, region, part);
		read_counts(reader, one, region, part);
	}
}
