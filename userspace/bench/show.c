// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the outputs of the check and of the experiments share. */
#include <errno.h>
#include <math.h>

#include "bench/show.h"
#include "bench/grid.h"

static const char *setting(enum pmc_tristate state, const char *yes, const char *no)
{
	if (state == PMC_UNKNOWN)
		return "";
	return state == PMC_YES ? yes : no;
}

static void put_field(FILE *out, const char *text)
{
	fputc(',', out);
	pmc_put_csv(out, text ?: "");
}

static void put_number(FILE *out, double value)
{
	fputc(',', out);
	if (isfinite(value))
		fprintf(out, "%.0f", value);
}

void pmc_show_csv_line(struct pmc_page *page, const struct pmc_csv_line *line)
{
	const struct pmc_record_machine *machine = &page->record->machine;
	FILE *out = page->out;

	fputs(line->scope, out);
	put_field(out, line->name);
	put_number(out, line->cpu);
	put_field(out, line->core_type);
	put_field(out, line->event);
	put_number(out, pmc_usable(line->status) ? line->count : NAN);
	put_field(out, pmc_status_name(line->status));
	put_field(out, setting(machine->emulated, "true", "false"));
	put_field(out, setting(machine->prefetchers, "on", "off"));
	put_number(out, line->steps);
	put_number(out, line->expected);
	put_number(out, line->low);
	put_number(out, line->high);
	put_field(out, line->verdict);
	put_field(out, line->note);
	fputc('\n', out);
}

void pmc_show_heading(struct pmc_page *page, const char *title)
{
	const struct pmc_record_machine *machine = &page->record->machine;

	fprintf(page->out, "%s%s\n", title,
		setting(machine->emulated, " (" PMC_EMULATED_LABEL ")", ""));
	pmc_put_text(page->out, machine->cpu ?: "");
	fprintf(page->out, "%s%s\n", setting(machine->smt, ", SMT on", ", SMT off"),
		machine->prefetchers_partly ?
			", prefetchers partly off" :
			setting(machine->prefetchers, ", prefetchers on", ", prefetchers off"));
}

void pmc_show_cpu(struct pmc_page *page, unsigned int cpu, const char *core_type,
		  const struct pmc_geometry *geometry)
{
	char size[PMC_SIZE_TEXT];

	fprintf(page->out, "CPU %u", cpu);
	if (core_type)
		fprintf(page->out, " (%s)", core_type);
	for (enum pmc_depth level = PMC_L1; level <= pmc_last_cache(geometry); level++) {
		fprintf(page->out, "%s %s %s", level == PMC_L1 ? ":" : ",", pmc_depth_name(level),
			pmc_format_size(size, geometry->size[level]));
		if (level == PMC_L1 && geometry->unlisted_l1)
			fprintf(page->out, " + %s", pmc_format_size(size, geometry->unlisted_l1));
	}
	fputc('\n', page->out);
}

void pmc_show_notes(struct pmc_page *page, const char *lead, const struct pmc_notes *notes)
{
	if (notes->count)
		fputc('\n', page->out);
	for (size_t i = 0; i < notes->count; i++)
		pmc_put_paragraph(page->out, lead, notes->lines[i]);
}

void pmc_show_warnings(struct pmc_page *page)
{
	if (page->record->warnings->lines->len)
		fputc('\n', page->out);
	for (size_t i = 0; i < page->record->warnings->lines->len; i++)
		pmc_put_paragraph(page->out, "warning: ", page->record->warnings->lines->pdata[i]);
}

json_t *pmc_show_notes_json(struct pmc_page *page, const struct pmc_notes *notes)
{
	json_t *array = json_array();

	for (size_t i = 0; i < notes->count; i++)
		json_array_append_new(array, pmc_json_text(notes->lines[i]));
	return array;
}

json_t *pmc_show_cpu_json(unsigned int cpu, const char *core_type,
			  const struct pmc_geometry *geometry)
{
	const size_t *size = geometry->size;

	return json_pack("{s:i, s:s?, s:[I,I,I], s:I}", "cpu", cpu, "core_type", core_type,
			 "cache_bytes", (json_int_t)size[PMC_L1], (json_int_t)size[PMC_L2],
			 (json_int_t)size[PMC_L3], "unlisted_l1_bytes",
			 (json_int_t)geometry->unlisted_l1);
}

json_t *pmc_show_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *pmc_show_integer(double value)
{
	return isfinite(value) ? json_integer(llround(value)) : json_null();
}

static int show_json(struct pmc_page *page, const struct pmc_results *results,
		     struct pmc_error *error)
{
	struct pmc_record *record =
		results->check ? results->check->record : results->benches->record;
	struct pmc_render_options options = { .format = PMC_FORMAT_JSON };

	if (!record->extra)
		record->extra = json_object();
	if (results->check)
		pmc_json_set(record->extra, "check", pmc_show_check_json(page, results->check));
	if (results->n_benches) {
		json_t *benches = json_array();

		for (size_t i = 0; i < results->n_benches; i++) {
			page->record = results->benches[i].record;
			json_array_append_new(benches,
					      pmc_show_bench_json(page, &results->benches[i]));
		}
		pmc_json_set(record->extra, "bench", benches);
	}
	return pmc_render(page->out, record, &options, error);
}

int pmc_show_results(FILE *out, const struct pmc_results *results, enum pmc_format format,
		     struct pmc_error *error)
{
	struct pmc_page page = { .out = out };
	bool csv = format == PMC_FORMAT_CSV;

	if (results->check)
		page.record = results->check->record;
	if (format == PMC_FORMAT_JSON)
		return show_json(&page, results, error);
	if (csv)
		fputs("scope,name,cpu,core_type,event,count,status,emulated,prefetchers,steps,expected,low,high,verdict,note\n",
		      out);
	if (results->check)
		(csv ? pmc_show_check_csv : pmc_show_check_table)(&page, results->check);
	for (size_t i = 0; i < results->n_benches; i++) {
		if (!csv && page.record)
			fputs("\n\n", out);
		page.record = results->benches[i].record;
		(csv ? pmc_show_bench_csv : pmc_show_bench_table)(&page, &results->benches[i]);
	}
	return pmc_flush(out, error);
}
