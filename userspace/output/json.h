/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Making and writing JSON. */
#ifndef PMC_OUTPUT_JSON_H
#define PMC_OUTPUT_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string of any bytes: what is not UTF-8 becomes U+FFFD. NULL gives null. */
json_t *pmc_json_text(const char *text);
/* An array of such strings. */
json_t *pmc_json_texts(const GPtrArray *texts);
/* null unless it is finite. */
json_t *pmc_json_real(double number);
json_t *pmc_json_count_if(bool known, uint64_t count);

/* Takes @value. */
static inline void pmc_json_set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value);
}

/* The same under a number, such as a CPU's. */
void pmc_json_set_by_id(json_t *object, int id, json_t *value);

/* Writes @json and then @after. A failure shows in pmc_flush(). */
void pmc_put_json(FILE *out, const json_t *json, const char *after);
/* On one line. */
void pmc_put_compact_json(FILE *out, const json_t *json);

#endif
