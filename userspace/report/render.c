// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Choosing a format and driving it over one record, several, or a stream of intervals. */
#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

#include "report/grid.h"

static const struct pmc_renderer *const renderers[] = {
	[PMC_FORMAT_TABLE] = &pmc_table_renderer,
	[PMC_FORMAT_CSV] = &pmc_csv_renderer,
	[PMC_FORMAT_SEPARATED] = &pmc_separated_renderer,
};

struct job {
	struct pmc_page page;
	FILE *destination;
	char *text;
	size_t length;
	locale_t locale;
};

/*
 * Standard error has no buffer, and a system call for each word would cost more than all the
 * rest. So what goes there is gathered, and written at once.
 */
static void begin(struct job *job, FILE *out, const struct pmc_render_options *options)
{
	FILE *memory = NULL;

	*job = (struct job){ .destination = out, .locale = pmc_locale_enter() };
	if (fileno(out) == STDERR_FILENO && __fbufsize(out) <= 1)
		memory = open_memstream(&job->text, &job->length);
	job->page = (struct pmc_page){ .out = memory ? memory : out, .options = options };
}

static int end(struct job *job, struct pmc_error *error)
{
	if (job->page.out != job->destination) {
		job->page.out_of_memory |= ferror(job->page.out);
		job->page.out_of_memory |= fclose(job->page.out);
		if (!job->page.out_of_memory)
			fwrite(job->text, 1, job->length, job->destination);
		free(job->text);
	}
	pmc_locale_leave(job->locale);
	if (job->page.out_of_memory)
		return pmc_fail(error, -ENOMEM, "out of memory while writing the report");
	return pmc_flush(job->destination, error);
}

static int check_options(const struct pmc_record *record, const struct pmc_render_options *options,
			 struct pmc_error *error)
{
	if (!options->per_core || record->machine.n_cores)
		return 0;
	pmc_error_set(error, "%s does not say which CPUs share a core",
		      record->label ? record->label : "the record");
	pmc_error_fix(error, "use --per-cpu");
	return -EINVAL;
}

static void open_record(struct pmc_page *page, const struct pmc_record *record)
{
	page->record = record;
	page->warnings = pmc_collect_warnings(record, page->options);
	page->out_of_memory |= record->out_of_memory || !page->warnings;
}

static void write_record(struct pmc_page *page, const struct pmc_record *record, bool first)
{
	const struct pmc_renderer *renderer = renderers[page->options->format];

	open_record(page, record);
	if (renderer) {
		if (!page->streamed)
			renderer->head(page, first);
		renderer->intervals(page);
		renderer->body(page);
	} else {
		json_t *json = pmc_page_json(page);

		if (!page->out_of_memory && json_dumpf(json, page->out, PMC_JSON_STYLE) &&
		    !ferror(page->out))
			page->out_of_memory = true;
		json_decref(json);
	}
	json_decref(page->warnings);
	page->warnings = NULL;
}

json_t *pmc_record_to_json(const struct pmc_record *record)
{
	static const struct pmc_render_options plain = { .format = PMC_FORMAT_JSON };
	struct pmc_page page = { .options = &plain };
	json_t *json;

	open_record(&page, record);
	json = pmc_page_json(&page);
	json_decref(page.warnings);
	if (!page.out_of_memory)
		return json;
	json_decref(json);
	return NULL;
}

int pmc_render_rest(FILE *out, const struct pmc_record *record,
		    const struct pmc_render_options *options, const struct pmc_stream *stream,
		    struct pmc_error *error)
{
	int err = check_options(record, options, error);
	struct job job;

	if (err)
		return err;
	begin(&job, out, options);
	job.page.streamed = stream && stream->started;
	job.page.columns = pmc_separated_columns(record, job.page.streamed);
	write_record(&job.page, record, true);
	if (options->format == PMC_FORMAT_JSON)
		fputc('\n', job.page.out);
	return end(&job, error);
}

int pmc_render(FILE *out, const struct pmc_record *record, const struct pmc_render_options *options,
	       struct pmc_error *error)
{
	return pmc_render_rest(out, record, options, NULL, error);
}

int pmc_render_records(FILE *out, const struct pmc_records *list,
		       const struct pmc_render_options *options, struct pmc_error *error)
{
	bool json = options->format == PMC_FORMAT_JSON;
	struct job job;

	for (size_t i = 0; i < list->n; i++) {
		int err = check_options(list->items[i], options, error);

		if (err)
			return err;
	}
	begin(&job, out, options);
	for (size_t i = 0; i < list->n; i++)
		job.page.columns |= pmc_separated_columns(list->items[i], false);
	/* One record at a time, so that only one is ever in memory twice. */
	fputs(json ? "[" : "", job.page.out);
	for (size_t i = 0; i < list->n && !job.page.out_of_memory; i++) {
		fputs(json && i ? ",\n" : "", job.page.out);
		write_record(&job.page, list->items[i], !i);
	}
	fputs(json ? "]\n" : "", job.page.out);
	if (options->format == PMC_FORMAT_TABLE && list->n > 1)
		pmc_write_summary(&job.page, list);
	return end(&job, error);
}

int pmc_render_interval(FILE *out, const struct pmc_record *record,
			const struct pmc_render_options *options, struct pmc_stream *stream,
			struct pmc_error *error)
{
	const struct pmc_renderer *renderer = renderers[options->format];
	struct job job;

	if (!renderer)
		return 0;
	begin(&job, out, options);
	job.page.record = record;
	job.page.streamed = true;
	job.page.columns = pmc_separated_columns(record, true);
	if (!stream->started)
		renderer->head(&job.page, true);
	stream->started = true;
	renderer->intervals(&job.page);
	return end(&job, error);
}
