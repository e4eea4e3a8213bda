// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding JSON among other text: our records, other tools' regions, and perf's objects after jq. */
#include "import/formats/perf.h"
#include "record/json.h"

#define SPACE " \t\n"

struct extent {
	const char *end; /* NULL if the brackets never close */
	bool ours, perfs, regions, too_deep;
};

/* What follows @key and its colon, if that is the string that starts at @at; else NULL. */
static const char *value_of(const char *at, const char *key)
{
	at = pmc_after(at, key);
	if (!at || at[strspn(at, SPACE)] != ':')
		return NULL;
	at += strspn(at, SPACE) + 1;
	return at + strspn(at, SPACE);
}

static void look_at_key(const char *at, struct extent *extent)
{
	const char *format = value_of(at, "\"format\""), *counts = value_of(at, "\"counts\"");

	if ((format && g_ascii_isdigit(*format)) ||
	    (counts && *counts == '[' && counts[1 + strspn(counts + 1, SPACE)] == '{'))
		extent->ours = true;
	if (value_of(at, "\"counter-value\""))
		extent->perfs = true;
	if (value_of(at, "\"event_definitions\"") || value_of(at, "\"benchmarks\""))
		extent->regions = true;
}

/* Only matches brackets; Jansson does the parsing, once the limits are known to hold. */
static struct extent find_extent(const char *at)
{
	int depth = 0, top = *at == '[' ? 2 : 1;
	struct extent extent = { 0 };

	for (; (at = strpbrk(at, "\"[]{}")); at++) {
		if (*at == '"') {
			if (depth == top)
				look_at_key(at, &extent);
			for (at++; *at != '"' && *at != '\n'; at++)
				at += *at == '\\' && at[1] != '\n';
			if (*at == '\n')
				break;
		} else if (*at == '[' || *at == '{') {
			extent.too_deep = ++depth > PMC_IMPORT_MAX_DEPTH;
			if (extent.too_deep)
				break;
		} else if (!--depth) {
			extent.end = at + 1;
			break;
		}
	}
	return extent;
}

static int read_records(struct pmc_importer *importer, struct pmc_span text)
{
	g_autoptr(GPtrArray) found = pmc_records_new();
	struct pmc_error error = { 0 };
	int result = (importer->summed ? pmc_records_parse_summed :
					 pmc_records_parse)(found, text.at, text.length, &error);

	if (result && importer->line == 1) {
		*importer->error = error;
	} else if (result) {
		pmc_import_error(importer, importer->line, "in the JSON that starts here: %s",
				 error.cause);
		pmc_error_fix(importer->error, "%s", error.fix);
	}
	return result ?: pmc_import_add_records(importer, found);
}

static int read_others(struct pmc_importer *importer, struct pmc_span text, bool perfs)
{
	g_autoptr(GString) copy = g_string_new_len(text.at, (gssize)text.length);
	g_autoptr(json_t) json = NULL;
	json_error_t problem;
	int result = 0;

	/* Google Benchmark writes this for the variation of a count of 0. */
	for (char *nan = copy->str; (nan = strstr(nan, "NaN")); nan++)
		if (nan > copy->str + 2 &&
		    (nan[-1] == ' ' ? pmc_after(nan - 3, "\": ") : pmc_after(nan - 2, "\":")))
			g_string_overwrite(copy, (gsize)(nan - copy->str), "[ ]");
	json = json_loadb(copy->str, copy->len, 0, &problem);
	if (!json) {
		pmc_import_error(importer, importer->line + (size_t)problem.line - 1,
				 "damaged JSON: %s", problem.text);
		return -EINVAL;
	}
	if (!perfs)
		return pmc_region_json(importer, json);
	if (json_is_object(json))
		result = pmc_perf_json_object(importer, json);
	for (size_t i = 0; i < json_array_size(json) && result >= 0; i++)
		result = pmc_perf_json_object(importer, json_array_get(json, i));
	return result < 0 ? result : 0;
}

/* Whether the text at @start opens an object with a key, or an array of objects or arrays. */
static bool opens_document(const char *start)
{
	const char *next;

	if (*start != '{' && *start != '[')
		return false;
	next = start + 1 + strspn(start + 1, SPACE);
	return *start == '{' ? *next == '"' : *next == '{' || *next == '[';
}

/* perf's own lines are not always JSON, and go to a format that can repair them. */
static bool is_perf_line(const char *start)
{
	size_t length = strcspn(start, "\n");

	return *start == '{' && length < PMC_IMPORT_MAX_LINE &&
	       memmem(start, length, "\"counter-value\" :", strlen("\"counter-value\" :"));
}

static int read_one(struct pmc_importer *importer, const char *start, const char **end)
{
	struct extent extent = find_extent(start);
	struct pmc_span text;
	int result;

	if (extent.too_deep)
		return pmc_import_fail(importer, -E2BIG, "JSON nested deeper than the limit of %d",
				       PMC_IMPORT_MAX_DEPTH);
	if (!extent.ours && !extent.perfs && !(extent.regions && *start == '{'))
		return 0;
	/* If it never closes, the parser will say where it breaks. */
	text = extent.end ? pmc_span_between(start, extent.end) : pmc_span_of(start);
	if ((extent.perfs || !extent.ours) && text.length > PMC_IMPORT_MAX_JSON_BYTES)
		return pmc_import_fail(importer, -EFBIG, "JSON larger than the limit of %lu MiB",
				       PMC_IMPORT_MAX_JSON_BYTES >> 20);
	result = extent.perfs ? 0 : pmc_run_end(importer) ?: pmc_import_end_formats(importer);
	if (!result && extent.ours && !extent.perfs)
		result = read_records(importer, text);
	else if (!result)
		result = read_others(importer, text, extent.perfs);
	*end = pmc_span_end(text) - 1;
	return result ?: 1;
}

static int read_block(struct pmc_importer *importer, const char *start, const char **end)
{
	int found = 0;

	if (!opens_document(start) || is_perf_line(start))
		return 0;
	/* cat joins files that lack a last newline. */
	do {
		int result = read_one(importer, start, end);

		if (result <= 0)
			return result ?: found;
		found = 1;
		start = pmc_skip_blanks(*end + 1);
	} while (opens_document(start));
	return found;
}

const struct pmc_import_format pmc_json_document_format = { .read_block = read_block };
