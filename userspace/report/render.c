// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Choosing a format and driving it over one record, several, or a stream of intervals. */
#include <errno.h>

#include "output/file.h"
#include "output/markup.h"
#include "output/message.h"
#include "report/page.h"

/* Indentation doubles the size of a part, and a record must stay small enough to be read. */
#define MOST_INDENTED_PARTS 1000

static const struct pmc_renderer *const renderers[] = {
	[PMC_FORMAT_TABLE] = &pmc_table_renderer,
	[PMC_FORMAT_CSV] = &pmc_csv_renderer,
	[PMC_FORMAT_SEPARATED] = &pmc_separated_renderer,
	[PMC_FORMAT_JSON_LINES] = &pmc_separated_renderer,
};

/* Markdown and LaTeX are the report for people, on a stream that marks it up. */
static struct pmc_page open_page(FILE *out, const struct pmc_render_options *options,
				 struct pmc_render_options *plain)
{
	*plain = *options;
	if (pmc_is_markup(options->format))
		plain->format = PMC_FORMAT_TABLE;
	return (struct pmc_page){ pmc_document_open(out, options->format), .options = plain };
}

static int close_page(struct pmc_page *page, FILE *out, struct pmc_error *error)
{
	pmc_document_close(page->out);
	return pmc_flush(out, error);
}

static int check_options(const struct pmc_record *record, const struct pmc_render_options *options,
			 struct pmc_error *error)
{
	if (!pmc_parts[options->by].made_of || record->machine.holders[options->by]->len)
		return 0;
	pmc_error_set(error, "%s does not say which CPUs share a %s", record->label ?: "the record",
		      pmc_parts[options->by].word);
	pmc_error_fix(error, "use --per-cpu");
	return -EINVAL;
}

/* One that was offline when the others were placed. */
static void warn_of_unplaced_cpus(struct pmc_page *page)
{
	enum pmc_part_kind kind = page->options->by;
	g_autoptr(GArray) cpus = pmc_scope_parts(
		page->record, &(struct pmc_scope){ .run = PMC_ALL }, pmc_parts[kind].made_of);

	for (guint i = 0; i < cpus->len; i++) {
		struct pmc_part cpu = g_array_index(cpus, struct pmc_part, i);

		if (!pmc_part_holding(page->record, cpu, kind).kind)
			pmc_say(page->warnings,
				"the %s of CPU %d is not known, so the %s lack its counts",
				pmc_parts[kind].word, cpu.id, pmc_parts[kind].plural);
	}
}

static size_t count_parts(const json_t *record)
{
	size_t n = json_array_size(json_object_get(record, "parts")), i;
	json_t *region;

	json_array_foreach(json_object_get(record, "regions"), i, region)
		n += json_array_size(json_object_get(region, "parts"));
	return n;
}

static void write_record(struct pmc_page *page, const struct pmc_record *record, bool first)
{
	const struct pmc_render_options *options = page->options;
	const struct pmc_renderer *renderer = renderers[options->format];

	page->record = record;
	/* JSON holds both analyses of a region. */
	page->warnings = pmc_collect_warnings(
		record, (options->subtract_overhead ? PMC_WARN_NET : 0) |
				(options->format == PMC_FORMAT_JSON ? PMC_WARN_RAW_TOO : 0) |
				(options->view == PMC_VIEW_CACHE ? PMC_WARN_ALREADY_WARM : 0));
	if (pmc_parts[options->by].made_of)
		warn_of_unplaced_cpus(page);
	if (renderer) {
		bool summary = !page->streamed || !options->no_summary;

		if (!page->streamed)
			renderer->head(page, first);
		renderer->intervals(page);
		if (summary)
			renderer->body(page);
		if (renderer->warnings)
			renderer->warnings(page);
		for (guint i = 0; !summary && !renderer->warnings && i < page->warnings->lines->len;
		     i++)
			pmc_warn("%s", (const char *)page->warnings->lines->pdata[i]);
	} else {
		g_autoptr(json_t) json = pmc_page_json(page);

		if (count_parts(json) > MOST_INDENTED_PARTS)
			pmc_put_compact_json(page->out, json);
		else
			pmc_put_json(page->out, json, "");
	}
	g_clear_pointer(&page->warnings, pmc_sentences_free);
}

int pmc_render_rest(FILE *out, const struct pmc_record *record,
		    const struct pmc_render_options *options, const struct pmc_stream *stream,
		    struct pmc_error *error)
{
	int err = check_options(record, options, error);
	struct pmc_render_options plain;
	struct pmc_page page;

	if (err)
		return err;
	page = open_page(out, options, &plain);
	page.streamed = stream && stream->started;
	page.columns = pmc_separated_columns(record, options, page.streamed);
	write_record(&page, record, true);
	fputs(options->format == PMC_FORMAT_JSON ? "\n" : "", out);
	return close_page(&page, out, error);
}

int pmc_render(FILE *out, const struct pmc_record *record, const struct pmc_render_options *options,
	       struct pmc_error *error)
{
	return pmc_render_rest(out, record, options, NULL, error);
}

int pmc_render_records(FILE *out, const GPtrArray *records,
		       const struct pmc_render_options *options, struct pmc_error *error)
{
	bool json = options->format == PMC_FORMAT_JSON;
	struct pmc_render_options plain;
	struct pmc_page page;

	pmc_for_each(const struct pmc_record, record, records) {
		int err = check_options(record, options, error);

		if (err)
			return err;
	}
	page = open_page(out, options, &plain);
	pmc_for_each(const struct pmc_record, record, records)
		page.columns |= pmc_separated_columns(record, options, false);
	/* One record at a time, so that only one is ever in memory twice. */
	fputs(json ? "[" : "", out);
	for (guint i = 0; i < records->len; i++) {
		fputs(json && i ? ",\n" : "", out);
		write_record(&page, records->pdata[i], !i);
	}
	fputs(json ? "]\n" : "", out);
	if (plain.format == PMC_FORMAT_TABLE && records->len > 1)
		pmc_write_summary(page.out, records);
	return close_page(&page, out, error);
}

int pmc_render_interval(FILE *out, const struct pmc_record *record,
			const struct pmc_render_options *options, struct pmc_stream *stream,
			struct pmc_error *error)
{
	const struct pmc_renderer *renderer;
	struct pmc_render_options plain;
	struct pmc_page page;

	if (options->format == PMC_FORMAT_JSON)
		return 0;
	page = open_page(out, options, &plain);
	page.record = record;
	page.streamed = true;
	renderer = renderers[plain.format];
	page.columns = pmc_separated_columns(record, options, true);
	if (!stream->started)
		renderer->head(&page, true);
	stream->started = true;
	renderer->intervals(&page);
	return close_page(&page, out, error);
}
