// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* perf stat -j: an object on each line, with the keys of perf-stat(1), "JSON FORMAT". */
#include "import/formats/perf.h"

static struct pmc_span text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return pmc_span_of(text ? text : "");
}

/* Leaves *@value alone if there is no such key. Versions differ in which numbers they quote. */
static bool read_real(const json_t *object, const char *key, double divisor, double *value)
{
	const json_t *json = json_object_get(object, key);
	double number = json_number_value(json);

	if (!json)
		return true;
	if (!json_is_number(json) && !pmc_number_read_real(text_at(object, key), &number, NULL))
		return false;
	*value = number / divisor;
	return number >= 0;
}

int pmc_perf_json_object(struct pmc_importer *importer, const json_t *object)
{
	static const char *const places[] = { "cpu",	"core", "cache", "cluster",
					      "socket", "die",	"node",	 "thread" };
	const json_t *value = json_object_get(object, "counter-value");
	const json_t *cpu = json_object_get(object, "cpu");
	struct pmc_import_row row = PMC_ROW("perf stat -j");
	char number[32], place[32];

	row.event = text_at(object, "event");
	/* An event's further metrics come in objects of their own. */
	if (!value && !row.event.length)
		return 1;
	if (!row.event.length || pmc_span_has(row.event, '\n'))
		return pmc_import_fail(importer, -EINVAL, "a count has no event's name");
	row.value = text_at(object, "counter-value");
	if (json_is_number(value)) {
		snprintf(number, sizeof(number), "%.0f", json_number_value(value));
		row.value = pmc_span_of(number);
	}
	row.unit = text_at(object, "unit");
	row.cgroup = text_at(object, "cgroup");
	for (size_t i = 0; i < G_N_ELEMENTS(places) && !row.place.length; i++)
		row.place = text_at(object, places[i]);
	if (json_is_integer(cpu)) {
		snprintf(place, sizeof(place), "%lld", (long long)json_integer_value(cpu));
		row.place = pmc_span_of(place);
	}
	if (cpu)
		row.cpu = pmc_span_index(row.place, "");
	if (!read_real(object, "interval", 1, &row.time) ||
	    !read_real(object, "timestamp", 1, &row.time) ||
	    !read_real(object, "pcnt-running", 100, &row.share) || row.share > 1 ||
	    !read_real(object, "variance", 100, &row.spread) ||
	    !read_real(object, "event-runtime", 1, &row.runtime))
		return pmc_import_fail(importer, -EINVAL,
				       "a time or a percentage of %.*s is not a number in range",
				       pmc_span_quoted(row.event), row.event.at);
	pmc_perf_read_remarks(text_at(object, "remarks"), &row);
	row.certain = true;
	row.averaged = true;
	return pmc_run_add(importer, &row);
}

/*
 * perf has written decimal commas, "nan" for a metric, and no closing brace where there is no
 * metric. It escapes nothing in names. Returns a string to g_free() without these faults.
 */
static char *repair(const char *line)
{
	const char *metric = strstr(line, "\"metric-value\"");
	GString *text = g_string_new(NULL);
	bool quoted = false;

	for (const char *at = line; *at && at != metric; at++) {
		bool closes =
			*at == '"' && (!at[1] || at[1] == '}' || pmc_after(at, "\", \"") ||
				       *pmc_skip_blanks(at + 1) == ':' || pmc_after(at, "\",\""));

		if (quoted && (*at == '\\' || (*at == '"' && !closes)))
			g_string_append_c(text, '\\');
		else if (*at == '"')
			quoted = !quoted;
		if (!quoted && *at == ',' && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]))
			g_string_append_c(text, '.');
		else
			g_string_append_c(text, *at);
	}
	while (text->len && strchr(" ,}", text->str[text->len - 1]))
		g_string_truncate(text, text->len - 1);
	g_string_append_c(text, '}');
	return g_string_free(text, false);
}

static int read_line(struct pmc_importer *importer, void *state, const char *line)
{
	g_autoptr(json_t) object = NULL;
	json_error_t problem;

	/* Our own -j has these two. */
	if (pmc_after(line, "{\"record\" : "))
		return pmc_run_end(importer) ?: 1;
	if (pmc_after(line, "{\"warning\" : "))
		return 1;
	if (*line != '{' || !strstr(line, "\"counter-value\""))
		return 0;
	object = json_loads(line, JSON_DISABLE_EOF_CHECK, &problem);
	if (!object) {
		g_autofree char *repaired = repair(line);

		object = json_loads(repaired, 0, NULL);
		/* Without this key the line was cut short, and may have lost that it is scaled. */
		if (!json_object_get(object, "pcnt-running"))
			return pmc_import_fail(importer, -EINVAL, "damaged JSON: %s", problem.text);
	}
	return pmc_perf_json_object(importer, object);
}

const struct pmc_import_format pmc_perf_json_format = { .read_line = read_line };
