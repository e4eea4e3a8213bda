// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Single calls. There may be millions, so they are kept as the text that a record saves, which is
 * smaller than a structure of 64-bit numbers and far smaller than a JSON node for each. A call is
 * "REGION TIME CPU PID TID UNITS RUN PASS", then " EVENT=COUNT" for each of its counts, then ";".
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "record/calls.h"
#include "record/json_read.h"

#define BLOCK_BYTES 65536

struct pmc_single_calls {
	/* What REGION and EVENT number. Saved by name, they survive a filter on the record. */
	GPtrArray *regions, *counts;
	GHashTable *numbers; /* of both, plus 1 */
	json_t *blocks; /* strings of whole calls */
	GString *last; /* the block that is being filled */
};

struct pmc_single_calls *pmc_single_calls_new(void)
{
	struct pmc_single_calls *calls = g_new(struct pmc_single_calls, 1);

	*calls = (struct pmc_single_calls){ g_ptr_array_new(), g_ptr_array_new(),
					    g_hash_table_new(NULL, NULL), json_array(),
					    g_string_new(NULL) };
	return calls;
}

void pmc_single_calls_free(struct pmc_single_calls *calls)
{
	g_ptr_array_unref(calls->regions);
	g_ptr_array_unref(calls->counts);
	g_hash_table_unref(calls->numbers);
	json_decref(calls->blocks);
	g_string_free(calls->last, true);
	g_free(calls);
}

static guint number_of(struct pmc_single_calls *calls, GPtrArray *list, const void *item)
{
	guint known = GPOINTER_TO_UINT(g_hash_table_lookup(calls->numbers, item));

	if (known)
		return known - 1;
	g_ptr_array_add(list, (void *)item);
	g_hash_table_insert(calls->numbers, (void *)item, GUINT_TO_POINTER(list->len));
	return list->len - 1;
}

static void end_block(struct pmc_single_calls *calls)
{
	if (calls->last->len)
		json_array_append_new(calls->blocks, json_string_nocheck(calls->last->str));
	g_string_truncate(calls->last, 0);
}

int pmc_record_add_call(struct pmc_record *record, const struct pmc_single_call *call,
			struct pmc_count *const *counts, const uint64_t *values, size_t n)
{
	struct pmc_single_calls *calls = record->single_calls;

	if (!pmc_where_is_valid((struct pmc_where){ call->run, call->pass }))
		return -ERANGE;
	if (!pmc_usable(call->status) || pmc_record_run_invalid(record, call->run))
		n = 0;
	for (size_t i = 0; i < n; i++)
		if (values[i] > INT64_MAX)
			return -ERANGE;
	record->keeps_calls = true;
	g_string_append_printf(calls->last, "%u %" PRIu64 " %u %u %u %" PRIu64 " %d %d",
			       number_of(calls, calls->regions, call->region), call->time_ns,
			       call->cpu, call->pid, call->tid, call->units, call->run + 1,
			       call->pass + 1);
	for (size_t i = 0; i < n; i++)
		g_string_append_printf(calls->last, " %u=%" PRIu64,
				       number_of(calls, calls->counts, counts[i]), values[i]);
	g_string_append_c(calls->last, ';');
	if (calls->last->len >= BLOCK_BYTES)
		end_block(calls);
	return 0;
}

/* Takes @lead, unless that is 0, and a number up to @max. A fault makes *@text NULL. */
static uint64_t take(const char **text, char lead, uint64_t max)
{
	const char *at = *text;
	uint64_t number = 0;

	*text = NULL;
	if (!at || (lead && *at != lead))
		return 0;
	at += lead != 0;
	if (!g_ascii_isdigit(*at))
		return 0;
	for (; g_ascii_isdigit(*at); at++)
		if (__builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, *at - '0', &number) || number > max)
			return 0;
	*text = at;
	return number;
}

static void *take_item(const char **text, char lead, const GPtrArray *list)
{
	uint64_t number = take(text, lead, UINT32_MAX);

	if (number >= list->len)
		*text = NULL;
	return *text ? list->pdata[number] : NULL;
}

static bool has_count(const GArray *counts, const struct pmc_count *count)
{
	for (guint i = 0; i < counts->len; i++)
		if (g_array_index(counts, struct pmc_call_count, i).count == count)
			return true;
	return false;
}

/* Returns what follows the call at @text, or NULL if it is malformed. */
static const char *parse_call(const struct pmc_record *record, const char *text,
			      struct pmc_single_call *call, GArray *counts)
{
	const struct pmc_single_calls *calls = record->single_calls;

	call->region = take_item(&text, 0, calls->regions);
	call->time_ns = take(&text, ' ', UINT64_MAX);
	call->cpu = (uint32_t)take(&text, ' ', UINT32_MAX);
	call->pid = (uint32_t)take(&text, ' ', UINT32_MAX);
	call->tid = (uint32_t)take(&text, ' ', UINT32_MAX);
	call->units = take(&text, ' ', UINT64_MAX);
	call->run = (int)take(&text, ' ', PMC_RECORD_MAX_RUNS) - 1;
	call->pass = (int)take(&text, ' ', PMC_RECORD_MAX_PASSES) - 1;
	g_array_set_size(counts, 0);
	while (text && *text != ';') {
		struct pmc_call_count one = { take_item(&text, ' ', calls->counts) };

		one.value = take(&text, '=', INT64_MAX);
		if (has_count(counts, one.count))
			return NULL;
		g_array_append_val(counts, one);
	}
	if (!text || call->run < 0 || call->pass < 0)
		return NULL;
	if (pmc_record_run_invalid(record, call->run))
		g_array_set_size(counts, 0);
	call->status = counts->len ? PMC_COUNTED : PMC_INVALID;
	return text + 1;
}

/* Returns the number, from 1, of the first malformed call in @text; or 0. @visit may be NULL. */
static size_t visit_block(const struct pmc_record *record, const char *text,
			  pmc_call_visitor *visit, void *context)
{
	g_autoptr(GArray) counts = g_array_new(false, false, sizeof(struct pmc_call_count));
	struct pmc_single_call call;

	for (size_t n = 1; *text; n++) {
		text = parse_call(record, text, &call, counts);
		if (!text)
			return n;
		if (visit)
			visit(&call, counts, context);
	}
	return 0;
}

void pmc_record_each_call(const struct pmc_record *record, pmc_call_visitor *visit, void *context)
{
	json_t *block;
	size_t i;

	json_array_foreach(record->single_calls->blocks, i, block)
		visit_block(record, json_string_value(block), visit, context);
	visit_block(record, record->single_calls->last->str, visit, context);
}

/* The first blocks, as far as a saved record has room. Counts the other calls in *@left_out. */
static json_t *blocks_to_save(struct pmc_single_calls *calls, uint64_t *left_out)
{
	json_t *kept = json_array(), *block;
	size_t i, bytes = 0;

	end_block(calls);
	*left_out = 0;
	json_array_foreach(calls->blocks, i, block) {
		bytes += json_string_length(block);
		if (bytes <= PMC_RECORD_MAX_CALL_BYTES)
			json_array_append(kept, block);
		else
			for (const char *at = json_string_value(block); *at; at++)
				*left_out += *at == ';';
	}
	return kept;
}

void pmc_set_single_calls(json_t *object, const struct pmc_record *record)
{
	struct pmc_single_calls *calls = record->single_calls;
	json_t *regions, *events, *rows;
	uint64_t left_out;

	if (!record->keeps_calls)
		return;
	regions = json_array();
	events = json_array();
	pmc_for_each(const struct pmc_record_region, region, calls->regions)
		json_array_append_new(regions, json_pack("{s:o, s:o}", "source",
							 pmc_json_text(region->source), "name",
							 pmc_json_text(region->name)));
	pmc_for_each(const struct pmc_count, count, calls->counts)
		json_array_append_new(events, json_pack("{s:o, s:o, s:i}", "event",
							pmc_json_text(count->event), "core_type",
							pmc_json_text(count->core_type), "index",
							(int)count->index));
	rows = blocks_to_save(calls, &left_out);
	pmc_json_set(object, "missing_calls", json_integer((json_int_t)record->missing_calls));
	pmc_json_set(object, "single_calls",
		     json_pack("{s:o, s:o, s:I, s:o}", "regions", regions, "events", events,
			       "unsaved", (json_int_t)left_out, "rows", rows));
}

static void add_item(struct pmc_reader *reader, GPtrArray *list, void *item, const char *key)
{
	if (!item)
		pmc_read_refuse(reader, key, "is not in the record");
	g_ptr_array_add(list, item);
}

static void read_names(struct pmc_reader *reader, const json_t *object)
{
	json_t *regions = pmc_read_typed(reader, object, "regions", JSON_ARRAY), *one;
	json_t *events = pmc_read_typed(reader, object, "events", JSON_ARRAY);
	struct pmc_record *record = reader->record;
	size_t i;

	json_array_foreach(regions, i, one) {
		const char *source, *name;

		snprintf(reader->place, sizeof(reader->place), "single_calls.regions[%zu].", i);
		source = pmc_read_required_text(reader, one, "source");
		name = pmc_read_required_text(reader, one, "name");
		add_item(reader, record->single_calls->regions,
			 pmc_record_find_region(record, source, name), "name");
	}
	json_array_foreach(events, i, one) {
		const char *event, *core_type;
		size_t index;

		snprintf(reader->place, sizeof(reader->place), "single_calls.events[%zu].", i);
		event = pmc_read_required_text(reader, one, "event");
		core_type =
			json_string_value(pmc_read_typed(reader, one, "core_type", JSON_STRING));
		index = pmc_read_optional(reader, one, "index", INT32_MAX);
		add_item(reader, record->single_calls->counts,
			 pmc_record_match_count(record, event, core_type, index), "event");
	}
}

static void read_blocks(struct pmc_reader *reader, const json_t *rows)
{
	for (size_t i = 0; i < json_array_size(rows) && !reader->err; i++) {
		json_t *block = json_array_get(rows, i);
		const char *text = json_string_value(block);
		size_t fault = text ? visit_block(reader->record, text, NULL, NULL) : 0;
		char problem[64];

		snprintf(reader->place, sizeof(reader->place), "single_calls.rows[%zu]", i);
		snprintf(problem, sizeof(problem), "is malformed at its call %zu", fault);
		if (!text || fault)
			pmc_read_refuse(reader, "", text ? problem : "must be a string");
		json_array_append(reader->record->single_calls->blocks, block);
	}
}

void pmc_read_single_calls(struct pmc_reader *reader, const json_t *object)
{
	json_t *calls = pmc_read_typed(reader, object, "single_calls", JSON_OBJECT), *rows;
	struct pmc_record *record = reader->record;
	uint64_t unsaved;

	record->missing_calls = pmc_read_optional(reader, object, "missing_calls", INT64_MAX);
	record->keeps_calls = calls;
	snprintf(reader->place, sizeof(reader->place), "single_calls.");
	rows = pmc_read_typed(reader, calls, "rows", JSON_ARRAY);
	if (calls && !rows)
		pmc_read_refuse(reader, "rows", "is missing");
	unsaved = pmc_read_optional(reader, calls, "unsaved", INT64_MAX);
	if (unsaved)
		pmc_record_warn(
			record,
			"the last %" PRIu64
			" single calls did not fit in the saved record; only the --calls file of the measurement itself has them",
			unsaved);
	read_names(reader, calls);
	read_blocks(reader, rows);
}
