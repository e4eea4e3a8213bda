// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Making and writing JSON. */
#include <math.h>

#include "output/json.h"
#include "output/memory.h"

json_t *pmc_json_text(const char *text)
{
	g_autofree char *valid = NULL;

	if (!text)
		return json_null();
	valid = g_utf8_make_valid(text, -1);
	return json_string_nocheck(valid);
}

json_t *pmc_json_texts(const GPtrArray *texts)
{
	json_t *array = json_array();

	pmc_for_each(const char, text, texts)
		json_array_append_new(array, pmc_json_text(text));
	return array;
}

json_t *pmc_json_real(double number)
{
	return isfinite(number) ? json_real(number) : json_null();
}

json_t *pmc_json_count_if(bool known, uint64_t count)
{
	return known ? json_integer((json_int_t)count) : json_null();
}

void pmc_json_set_by_id(json_t *object, int id, json_t *value)
{
	char key[16];

	snprintf(key, sizeof(key), "%d", id);
	pmc_json_set(object, key, value);
}

/* All in ASCII, so that no control character reaches a terminal. */
void pmc_put_compact_json(FILE *out, const json_t *json)
{
	json_dumpf(json, out, JSON_COMPACT | JSON_ENSURE_ASCII);
}

void pmc_put_json(FILE *out, const json_t *json, const char *after)
{
	json_dumpf(json, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	fputs(after, out);
}
