// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading saved records. Known keys must be well formed; unknown ones are kept untouched. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "record/json_read.h"
#include "record/path.h"
#include "record/warning.h"

/*
 * Reports visit every event of every region in every run, however few of them the file lists. A
 * file that lists them all, as ours do, is long enough to pass these.
 */
#define MAX_CELLS 20000000
#define MAX_ANALYSES 1000000

void pmc_read_refuse(struct pmc_reader *reader, const char *key, const char *problem)
{
	if (!reader->err)
		reader->err = pmc_fail(reader->error, -EINVAL, "not a valid record: %s%s %s",
				       reader->place, key, problem);
}

void pmc_read_check(struct pmc_reader *reader, const char *key, int err)
{
	if (err)
		pmc_read_refuse(reader, key, "is out of range");
}

json_t *pmc_read_typed(struct pmc_reader *reader, const json_t *object, const char *key,
		       json_type type)
{
	static const char *const problems[] = {
		[JSON_OBJECT] = "must be an object",   [JSON_ARRAY] = "must be an array",
		[JSON_STRING] = "must be a string",    [JSON_REAL] = "must be a number",
		[JSON_TRUE] = "must be true or false",
	};
	json_t *value = json_object_get(object, key);

	if (reader->err || !value || json_is_null(value))
		return NULL;
	if (json_typeof(value) == type || (type == JSON_REAL && json_is_integer(value)) ||
	    (type == JSON_TRUE && json_is_false(value)))
		return value;
	pmc_read_refuse(reader, key, problems[type]);
	return NULL;
}

uint64_t pmc_read_whole(struct pmc_reader *reader, const json_t *value, const char *key,
			uint64_t max)
{
	json_int_t number = json_is_integer(value) ? json_integer_value(value) : -1;
	double real = json_is_real(value) ? json_real_value(value) : -1;

	/* Tools that keep all numbers as doubles write 1e+06. */
	if (real >= 0 && real <= 0x1p53 && real == (double)(json_int_t)real)
		number = (json_int_t)real;
	if (number < 0)
		pmc_read_refuse(reader, key, "must be a whole number, and not negative");
	else if ((uint64_t)number > max)
		pmc_read_refuse(reader, key, "is too large");
	return reader->err ? 0 : number;
}

uint64_t pmc_read_optional(struct pmc_reader *reader, const json_t *object, const char *key,
			   uint64_t max)
{
	const json_t *value = json_object_get(object, key);

	return value && !json_is_null(value) ? pmc_read_whole(reader, value, key, max) : 0;
}

struct pmc_part pmc_read_part(struct pmc_reader *reader, enum pmc_part_kind kind, const char *text,
			      const char *key)
{
	g_autofree char *problem = NULL;
	guint64 id;

	if ((*text != '0' || !text[1]) &&
	    g_ascii_string_to_unsigned(text, 10, 0, pmc_parts[kind].limit - 1, &id, NULL))
		return (struct pmc_part){ kind, (int)id };
	problem = g_strdup_printf("has a key that is not a %s number", pmc_parts[kind].word);
	pmc_read_refuse(reader, key, problem);
	return (struct pmc_part){ kind };
}

/* The record keeps the JSON, so its strings need no copies. */
static const char *read_text(struct pmc_reader *reader, const json_t *object, const char *key)
{
	return json_string_value(pmc_read_typed(reader, object, key, JSON_STRING));
}

const char *pmc_read_required_text(struct pmc_reader *reader, const json_t *object, const char *key)
{
	const char *text = read_text(reader, object, key);

	if (!text)
		pmc_read_refuse(reader, key, "is missing");
	return text ? text : "";
}

static double read_real(struct pmc_reader *reader, const json_t *object, const char *key)
{
	double number = json_number_value(pmc_read_typed(reader, object, key, JSON_REAL));

	if (number < 0)
		pmc_read_check(reader, key, -ERANGE);
	return number;
}

static enum pmc_tristate read_tristate(struct pmc_reader *reader, const json_t *object,
				       const char *key)
{
	const json_t *value = pmc_read_typed(reader, object, key, JSON_TRUE);

	if (!value)
		return PMC_UNKNOWN;
	return json_is_true(value) ? PMC_YES : PMC_NO;
}

static void read_prefetchers(struct pmc_reader *reader, const json_t *object)
{
	json_t *values = pmc_read_typed(reader, object, "prefetch_values", JSON_ARRAY), *one;
	struct pmc_record *record = reader->record;
	size_t i;

	record->machine.prefetchers = read_tristate(reader, object, "prefetchers");
	record->machine.prefetchers_partly =
		read_tristate(reader, object, "prefetchers_partly") == PMC_YES;
	json_array_foreach(values, i, one) {
		const char *core_type = read_text(reader, one, "core_type");
		uint64_t value = pmc_read_whole(reader, json_object_get(one, "value"),
						"prefetch_values", INT64_MAX);

		pmc_read_check(reader, "prefetch_values",
			       pmc_record_add_prefetch_value(record, core_type, value));
	}
}

static void read_holders(struct pmc_reader *reader, const json_t *object, enum pmc_part_kind kind)
{
	const char *name = pmc_parts[kind].plural, *key;
	json_t *holders = pmc_read_typed(reader, object, name, JSON_OBJECT), *holder;

	json_object_foreach(holders, key, holder) {
		int id = (int)pmc_read_whole(reader, holder, name, pmc_parts[kind].limit - 1);
		int cpu = pmc_read_part(reader, PMC_PART_CPU, key, name).id;

		pmc_read_check(reader, name, pmc_record_set_holder(reader->record, kind, cpu, id));
	}
}

static void read_machine(struct pmc_reader *reader, const json_t *object)
{
	struct pmc_record_machine *machine = &reader->record->machine;

	snprintf(reader->place, sizeof(reader->place), "machine.");
	machine->host = read_text(reader, object, "host");
	machine->cpu = read_text(reader, object, "cpu");
	machine->model = read_text(reader, object, "model");
	machine->microcode = read_text(reader, object, "microcode");
	machine->kernel = read_text(reader, object, "kernel");
	machine->smt = read_tristate(reader, object, "smt");
	read_prefetchers(reader, object);
	pmc_for_each_summed_kind(kind)
		read_holders(reader, object, kind);
	reader->place[0] = '\0';
}

static void read_invalid_runs(struct pmc_reader *reader, const json_t *object)
{
	static const char key[] = "invalid_runs";
	json_t *runs = pmc_read_typed(reader, object, key, JSON_ARRAY), *run;
	size_t i;

	json_array_foreach(runs, i, run) {
		int number = (int)pmc_read_whole(reader, run, key, PMC_RECORD_MAX_RUNS);

		pmc_read_check(reader, key, pmc_record_invalidate_run(reader->record, number - 1));
	}
}

static void read_description(struct pmc_reader *reader, const json_t *object)
{
	struct pmc_record *record = reader->record;
	const char *started = read_text(reader, object, "started");
	struct tm parts = { 0 };

	record->machine.emulated = read_tristate(reader, object, "emulated");
	record->version = read_text(reader, object, "version");
	record->tool = read_text(reader, object, "tool");
	record->label = read_text(reader, object, "label");
	record->invocation = read_text(reader, object, "invocation");
	record->command = read_text(reader, object, "command");
	record->target = read_text(reader, object, "target");
	if (started && strptime(started, "%Y-%m-%dT%H:%M:%SZ", &parts))
		record->started = timegm(&parts);
	record->elapsed = read_real(reader, object, "elapsed");
	record->multiplexed = json_is_true(json_object_get(object, "multiplexed"));
	record->pass_duration = read_real(reader, object, "pass_duration");
	record->n_passes = (int)pmc_read_optional(reader, object, "passes", PMC_RECORD_MAX_PASSES);
	record->n_warmups = (int)pmc_read_optional(reader, object, "warmups", INT32_MAX);
	record->repeats = (int)pmc_read_optional(reader, object, "repeats", INT32_MAX);
	/* Only checked: the runs that count are those whose values are there. */
	pmc_read_optional(reader, object, "runs", PMC_RECORD_MAX_RUNS);
	record->n_runs = 1;
	record->scale = json_number_value(json_object_get(object, "scale"));
	read_invalid_runs(reader, object);
	read_machine(reader, pmc_read_typed(reader, object, "machine", JSON_OBJECT));
}

static enum pmc_mode read_mode(struct pmc_reader *reader, const json_t *object, const char *event)
{
	const char *ring = read_text(reader, object, "ring"), *suffix = strrchr(event, ':');

	if (!ring && suffix && !strcmp(suffix, ":u"))
		return PMC_MODE_USER;
	if (!ring && suffix && !strcmp(suffix, ":k"))
		return PMC_MODE_KERNEL;
	for (enum pmc_mode mode = PMC_MODE_ALL; mode <= PMC_MODE_KERNEL; mode++)
		if (!ring || !strcmp(ring, pmc_mode_name(mode)))
			return mode;
	pmc_read_refuse(reader, "ring", "must be all, user or kernel");
	return PMC_MODE_ALL;
}

static struct pmc_count *add_count(struct pmc_reader *reader, const json_t *object)
{
	const char *event = pmc_read_required_text(reader, object, "event");
	const char *role = read_text(reader, object, "role");
	struct pmc_count *count =
		pmc_record_add_count(reader->record, event, read_text(reader, object, "core_type"));

	count->name = read_text(reader, object, "name");
	count->encoding = read_text(reader, object, "encoding");
	count->note = read_text(reader, object, "note");
	count->mode = read_mode(reader, object, event);
	count->share = read_real(reader, object, "share");
	count->spread = read_real(reader, object, "spread");
	/* A null role says that the name must not be taken at face value. */
	if (role)
		count->role = pmc_role_from_id(role);
	else if (!json_object_get(object, "role"))
		count->role = pmc_role_from_name(count->name ? count->name : event);
	return count;
}

static struct pmc_count *match_count(struct pmc_reader *reader, const json_t *object,
				     size_t position)
{
	const char *event = pmc_read_required_text(reader, object, "event");
	const char *core_type = read_text(reader, object, "core_type");

	return pmc_record_match_count(reader->record, event, core_type, position) ?:
		       add_count(reader, object);
}

static void read_calls(struct pmc_reader *reader, const json_t *object, const char *key,
		       struct pmc_series *series)
{
	json_t *runs = pmc_read_typed(reader, object, "runs", JSON_ARRAY);

	for (size_t i = 0; !reader->err && (!i || i < json_array_size(runs)); i++) {
		const json_t *one = json_array_get(runs, i) ?: object;
		struct pmc_value value = { pmc_read_optional(reader, one, key, INT64_MAX) };

		pmc_read_check(reader, key, pmc_series_add_run(series, 0, (int)i, &value));
	}
}

static bool too_many(const struct pmc_reader *reader, double analyses, double cells)
{
	return analyses > (double)MAX(MAX_ANALYSES, reader->size / 32) ||
	       cells > (double)MAX(MAX_CELLS, reader->size);
}

static void check_size(struct pmc_reader *reader, size_t n_regions)
{
	const struct pmc_record *record = reader->record;
	double analyses = (double)(n_regions + 1) * record->n_runs;
	double scopes = analyses + (double)record->paths->len * record->n_runs;

	if (too_many(reader, analyses,
		     MAX(scopes * record->counts->len, (double)reader->n_cells * record->n_runs))) {
		reader->place[0] = '\0';
		pmc_read_refuse(reader, "it", "has too many events, regions and runs together");
	}
}

static void read_region_counts(struct pmc_reader *reader, const json_t *object,
			       struct pmc_record_region *region)
{
	json_t *counts = pmc_read_typed(reader, object, "counts", JSON_ARRAY), *one;
	size_t i, outer = strlen(reader->place);

	json_array_foreach(counts, i, one) {
		struct pmc_series *series;
		struct pmc_count *count;

		snprintf(reader->place + outer, sizeof(reader->place) - outer, "counts[%zu].", i);
		count = match_count(reader, one, i);
		check_size(reader, reader->record->regions->len);
		if (reader->err)
			return;
		series = pmc_record_open_series(region, count);
		if (series->passes->len)
			pmc_read_refuse(reader, "event", "is listed twice");
		else
			pmc_read_series(reader, one, count, series, region);
		if (!region->is_path)
			pmc_read_region_details(reader, one, region, count);
	}
}

static void read_region(struct pmc_reader *reader, const json_t *object, size_t position)
{
	struct pmc_record_region *region;
	const char *source;

	snprintf(reader->place, sizeof(reader->place), "regions[%zu].", position);
	source = pmc_read_required_text(reader, object, "source");
	region = pmc_record_get_region(reader->record, source,
				       pmc_read_required_text(reader, object, "name"));
	if (reader->record->regions->len != position + 1)
		pmc_read_refuse(reader, "name", "is that of an earlier region");
	/* A way that a later version adds is kept as an unknown key would be. */
	for (unsigned int way = 1; way <= (PMC_BY_RDPMC | PMC_BY_IOCTL); way++)
		if (!g_strcmp0(json_string_value(json_object_get(object, "read_by")),
			       pmc_read_by_name(way)))
			region->read_by = way;
	read_calls(reader, object, "calls", &region->calls);
	read_calls(reader, object, "dropped", &region->dropped);
	read_calls(reader, object, "missed", &region->missed);
	/* Only checked: each count has its own. */
	pmc_read_optional(reader, object, "units", INT64_MAX);
	read_region_counts(reader, object, region);
}

/* The path that @object names, which must be new, while its parent must not be; or NULL. */
static struct pmc_path *add_path(struct pmc_reader *reader, const json_t *object)
{
	json_t *names = pmc_read_typed(reader, object, "path", JSON_ARRAY);
	json_t *sources = pmc_read_typed(reader, object, "sources", JSON_ARRAY);
	size_t depth = json_array_size(names);
	guint known = reader->record->paths->len;
	struct pmc_path *path = NULL;

	if (!depth)
		pmc_read_refuse(reader, "path", "must list at least one name");
	if (json_array_size(sources) != depth)
		pmc_read_refuse(reader, "sources", "must have one source for each name");
	for (size_t i = 0; i < depth && !reader->err; i++) {
		const char *name = json_string_value(json_array_get(names, i));
		const char *source = json_string_value(json_array_get(sources, i));

		if (!name || !source)
			pmc_read_refuse(reader, name ? "sources" : "path", "must hold strings");
		else if (reader->record->paths->len > known)
			pmc_read_refuse(reader, "path", "must come after its parent");
		else
			path = pmc_record_get_path(reader->record, path, source, name);
	}
	if (reader->record->paths->len == known)
		pmc_read_refuse(reader, "path", "is listed twice");
	return reader->err ? NULL : path;
}

static void read_paths(struct pmc_reader *reader, const json_t *object)
{
	json_t *paths = pmc_read_typed(reader, object, "paths", JSON_ARRAY), *one;
	size_t i;

	json_array_foreach(paths, i, one) {
		struct pmc_path *path;

		snprintf(reader->place, sizeof(reader->place), "paths[%zu].", i);
		path = add_path(reader, one);
		if (!path)
			return;
		read_calls(reader, one, "calls", &path->region.calls);
		read_region_counts(reader, one, &path->region);
	}
	reader->place[0] = '\0';
}

static void read_format(struct pmc_reader *reader, const json_t *object)
{
	const json_t *format = json_object_get(object, "format");
	uint64_t number;

	if (!json_is_object(object))
		pmc_read_refuse(reader, "it", "must be an object");
	if (!format)
		pmc_read_refuse(reader, "format", "is missing");
	number = pmc_read_whole(reader, format, "format", INT64_MAX);
	if (number > PMC_RECORD_FORMAT) {
		reader->err =
			pmc_fail(reader->error, -EINVAL,
				 "the record is in format %llu, and this pmcctl reads format %d",
				 (unsigned long long)number, PMC_RECORD_FORMAT);
		pmc_error_fix(reader->error, "read it with a newer pmcctl");
	} else if (!number) {
		pmc_read_refuse(reader, "format", "must be at least 1");
	}
}

/* "warnings" also lists what an earlier analysis found. */
static void read_warnings(struct pmc_reader *reader, const json_t *object)
{
	json_t *warnings = pmc_read_typed(reader, object, "warnings", JSON_ARRAY);
	json_t *remarks = pmc_read_typed(reader, object, "remarks", JSON_ARRAY);
	json_t *one;
	size_t i;

	json_array_foreach(remarks, i, one) {
		const char *text = json_string_value(one);

		if (!text)
			pmc_read_refuse(reader, "remarks", "must hold strings");
		else
			pmc_record_remark(reader->record, "%s", text);
	}
	json_array_foreach(warnings, i, one) {
		const char *text = json_string_value(one);

		if (!text)
			pmc_read_refuse(reader, "warnings", "must hold strings");
		else if (!pmc_is_analysis_warning(text))
			pmc_record_warn(reader->record, "%s", text);
	}
}

/* Last, when the runs and the passes are known. */
static void read_all_owners(struct pmc_reader *reader, const json_t *object)
{
	const struct pmc_record *record = reader->record;
	json_t *regions = json_object_get(object, "regions"), *region;
	double n = (double)json_array_size(json_object_get(object, "parts")), cells = 0;
	size_t i;

	json_array_foreach(regions, i, region)
		n += (double)json_array_size(json_object_get(region, "parts"));
	pmc_for_each(const struct pmc_count, count, record->counts)
		cells += n * MAX(count->values.passes->len, 1);
	if (too_many(reader, n, cells))
		pmc_read_refuse(reader, "it", "has too many events, parts and passes together");
	pmc_read_owners(reader, object, NULL);
	for (i = 0; i < json_array_size(regions) && !reader->err; i++) {
		snprintf(reader->place, sizeof(reader->place), "regions[%zu].", i);
		pmc_read_owners(reader, json_array_get(regions, i), record->regions->pdata[i]);
	}
}

static void read_record(struct pmc_reader *reader, json_t *object)
{
	json_t *counts, *regions, *one;
	size_t i;

	read_format(reader, object);
	read_description(reader, object);
	counts = pmc_read_typed(reader, object, "counts", JSON_ARRAY);
	regions = pmc_read_typed(reader, object, "regions", JSON_ARRAY);
	if (!counts)
		pmc_read_refuse(reader, "counts", "is missing");
	read_warnings(reader, object);
	reader->record->formulas =
		json_incref(pmc_read_typed(reader, object, "formulas", JSON_ARRAY));
	for (i = 0; i < json_array_size(counts) && !reader->err; i++) {
		struct pmc_count *count;

		one = json_array_get(counts, i);
		snprintf(reader->place, sizeof(reader->place), "counts[%zu].", i);
		count = add_count(reader, one);
		pmc_read_series(reader, one, count, &count->values, NULL);
		pmc_read_intervals(reader, one, count);
	}
	for (i = 0; i < json_array_size(regions) && !reader->err; i++)
		read_region(reader, json_array_get(regions, i), i);
	reader->place[0] = '\0';
	read_paths(reader, object);
	pmc_read_single_calls(reader, object);
	check_size(reader, json_array_size(regions));
	read_all_owners(reader, object);
}

static int add_record(GPtrArray *records, json_t *object, struct pmc_reader reader)
{
	reader.record = pmc_record_new();
	reader.record->saved = json_incref(object);
	g_ptr_array_add(records, reader.record);
	read_record(&reader, object);
	return reader.err;
}

static int parse(GPtrArray *records, const char *text, size_t length, bool summed,
		 struct pmc_error *error)
{
	g_autoptr(GPtrArray) deferred = g_ptr_array_new();
	struct pmc_reader reader = {
		.error = error, .size = length, .deferred = deferred, .summed = summed
	};
	json_error_t fault;
	g_autoptr(json_t) root = pmc_read_load(text, length, deferred, &fault);
	guint before = records->len;
	int err = 0;

	if (!root)
		return pmc_fail(error, -EINVAL, "not valid JSON at line %d, column %d: %s",
				fault.line, fault.column, fault.text);
	if (!json_is_array(root))
		err = add_record(records, root, reader);
	else if (!json_array_size(root))
		err = pmc_fail(error, -EINVAL, "the array holds no records");
	for (size_t i = 0; i < json_array_size(root) && !err; i++)
		err = add_record(records, json_array_get(root, i), reader);
	for (guint i = 0; i < deferred->len && !err; i++)
		if (deferred->pdata[i])
			err = pmc_fail(error, -EINVAL,
				       "not a valid record: only its counts may have %s",
				       pmc_parts[PMC_PART_CPU].intervals_key);
	if (err)
		g_ptr_array_set_size(records, (int)before);
	return err;
}

int pmc_records_parse(GPtrArray *records, const char *text, size_t length, struct pmc_error *error)
{
	return parse(records, text, length, false, error);
}

int pmc_records_parse_summed(GPtrArray *records, const char *text, size_t length,
			     struct pmc_error *error)
{
	return parse(records, text, length, true, error);
}
