// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the outputs of the check and of the experiments share. */
#include <math.h>

#include "bench/write.h"
#include "output/file.h"
#include "output/markup.h"
#include "report/render.h"

static const char *setting(enum pmc_tristate state, const char *yes, const char *no)
{
	if (state == PMC_UNKNOWN)
		return "";
	return state == PMC_YES ? yes : no;
}

void pmc_results_row(struct pmc_table *table, const struct pmc_record *record, const char *scope,
		     unsigned int cpu, enum pmc_status status)
{
	pmc_table_row(table);
	pmc_table_text(table, "scope", scope);
	pmc_table_count(table, "cpu", cpu);
	pmc_table_text(table, "status", pmc_status_name(status));
	pmc_table_text(table, "emulated", setting(record->machine.emulated, "true", "false"));
	pmc_table_text(table, "prefetchers", setting(record->machine.prefetchers, "on", "off"));
}

void pmc_put_heading(FILE *out, const struct pmc_record *record, const char *title)
{
	const struct pmc_record_machine *machine = &record->machine;

	fprintf(out, "%s%s\n", title, setting(machine->emulated, " (" PMC_EMULATED_LABEL ")", ""));
	pmc_put_text(out, machine->cpu ?: "");
	fprintf(out, "%s%s\n", setting(machine->smt, ", SMT on", ", SMT off"),
		machine->prefetchers_partly ?
			", prefetchers partly off" :
			setting(machine->prefetchers, ", prefetchers on", ", prefetchers off"));
}

void pmc_put_cpu(FILE *out, unsigned int cpu, const char *core_type,
		 const struct pmc_geometry *geometry)
{
	char size[PMC_SIZE_TEXT];

	fprintf(out, "CPU %u", cpu);
	if (core_type)
		fprintf(out, " (%s)", core_type);
	for (enum pmc_depth level = PMC_L1; level <= pmc_last_cache(geometry); level++) {
		fprintf(out, "%s %s %s", level == PMC_L1 ? ":" : ",", pmc_depth_name(level),
			pmc_format_size(size, geometry->size[level]));
		if (level == PMC_L1 && geometry->unlisted_l1)
			fprintf(out, " + %s", pmc_format_size(size, geometry->unlisted_l1));
	}
	fputc('\n', out);
}

void pmc_put_sentences(FILE *out, const char *lead, const struct pmc_sentences *sentences)
{
	if (sentences->lines->len)
		fputc('\n', out);
	pmc_for_each(const char, sentence, sentences->lines)
		pmc_put_paragraph(out, lead, sentence);
}

json_t *pmc_cpu_json(unsigned int cpu, const char *core_type, const struct pmc_geometry *geometry)
{
	const size_t *size = geometry->size;

	return json_pack("{s:i, s:s?, s:[I,I,I], s:I}", "cpu", cpu, "core_type", core_type,
			 "cache_bytes", (json_int_t)size[PMC_L1], (json_int_t)size[PMC_L2],
			 (json_int_t)size[PMC_L3], "unlisted_l1_bytes",
			 (json_int_t)geometry->unlisted_l1);
}

json_t *pmc_json_rounded(double value)
{
	return isfinite(value) ? json_integer(llround(value)) : json_null();
}

static int write_json(FILE *out, const struct pmc_results *results, struct pmc_error *error)
{
	struct pmc_record *record = results->check ? results->check->record : NULL;
	json_t *extra = json_object(), *benches = json_array();

	if (results->check)
		pmc_json_set(extra, "check", pmc_check_json(results->check));
	pmc_for_each(const struct pmc_bench, bench, results->benches) {
		record = record ?: bench->record;
		json_array_append_new(benches, pmc_bench_json(bench));
	}
	if (results->benches->len)
		json_object_set(extra, "bench", benches);
	json_decref(benches);
	record->extra = extra;
	return pmc_render(out, record, &(struct pmc_render_options){ PMC_FORMAT_JSON }, error);
}

static void write_csv(FILE *out, const struct pmc_results *results)
{
	static const struct pmc_table_column columns[] = {
		{ "scope" },	   { "name" },	  { "cpu" },	  { "core_type" },
		{ "event" },	   { "count" },	  { "status" },	  { "emulated" },
		{ "prefetchers" }, { "steps" },	  { "expected" }, { "low" },
		{ "high" },	   { "verdict" }, { "note" },	  {},
	};
	struct pmc_table *table =
		pmc_table_open(out, columns, &(struct pmc_table_style){ PMC_FORMAT_CSV });

	if (results->check)
		pmc_check_csv(table, results->check);
	pmc_for_each(const struct pmc_bench, bench, results->benches)
		pmc_bench_csv(table, bench);
	pmc_table_close(table);
}

static void write_text(FILE *out, const struct pmc_results *results)
{
	if (results->check)
		pmc_write_check(out, results->check);
	for (size_t i = 0; i < results->benches->len; i++) {
		if (i || results->check)
			fputs("\n\n", out);
		pmc_write_bench(out, results->benches->pdata[i]);
	}
}

int pmc_results_write(FILE *out, const struct pmc_results *results, enum pmc_format format,
		      struct pmc_error *error)
{
	FILE *document;

	if (format == PMC_FORMAT_JSON)
		return write_json(out, results, error);
	document = pmc_document_open(out, format);
	(format == PMC_FORMAT_CSV ? write_csv : write_text)(document, results);
	pmc_document_close(document);
	return pmc_flush(out, error);
}
