// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Parsing a long record piece by piece. */
#include <string.h>

#include "record/json_read.h"

/* Parsed, the intervals of each CPU take four times their text, so long ones are parsed in turn. */
#define DEFERRED_BYTES (1 << 16)

json_t *pmc_read_deferred(struct pmc_reader *reader, const json_t *object, const char *key)
{
	const json_t *index = json_object_get(object, key);
	const char *text = NULL;
	json_t *parsed;

	if (json_is_integer(index) && (uint64_t)json_integer_value(index) < reader->deferred->len)
		text = g_steal_pointer(&reader->deferred->pdata[json_integer_value(index)]);
	if (!text)
		return json_incref(pmc_read_typed(reader, object, key, JSON_OBJECT));
	parsed = json_loadb(text, strcspn(text, "}") + 1, JSON_REJECT_DUPLICATES, NULL);
	if (!parsed)
		pmc_read_refuse(reader, key, "is not valid JSON");
	return parsed;
}

json_t *pmc_read_load(const char *text, size_t length, GPtrArray *deferred, json_error_t *fault)
{
	g_autofree char *key = g_strdup_printf("\"%s\":", pmc_parts[PMC_PART_CPU].intervals_key);
	g_autoptr(GString) rest = g_string_new(NULL);
	const char *end = text + length, *at = text, *close;

	while ((at = memmem(at, (size_t)(end - at), key, strlen(key))) &&
	       (close = memchr(at, '}', (size_t)(end - at)))) {
		const char *open = at + strlen(key) + (at[strlen(key)] == ' ');

		at = close;
		if (*open != '{' || close - open < DEFERRED_BYTES)
			continue;
		g_string_append_printf(g_string_append_len(rest, text, open - text), "%u",
				       deferred->len);
		g_ptr_array_add(deferred, (char *)open);
		for (; open < close; open++)
			if (*open == '\n')
				g_string_append_c(rest, '\n');
		text = close + 1;
	}
	if (!deferred->len)
		return json_loadb(text, length, JSON_REJECT_DUPLICATES, fault);
	g_string_append_len(rest, text, end - text);
	return json_loadb(rest->str, rest->len, JSON_REJECT_DUPLICATES, fault);
}
