// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Choosing a format and driving it over one record, several, or a stream of intervals. */
#include <errno.h>

#include "output/file.h"
#include "report/page.h"

/* Indentation doubles the size of a part, and a record must stay small enough to be read. */
#define MOST_INDENTED_PARTS 1000

static const struct pmc_renderer *const renderers[] = {
	[PMC_FORMAT_TABLE] = &pmc_table_renderer,
	[PMC_FORMAT_CSV] = &pmc_csv_renderer,
	[PMC_FORMAT_SEPARATED] = &pmc_separated_renderer,
};

static int check_options(const struct pmc_record *record, const struct pmc_render_options *options,
			 struct pmc_error *error)
{
	if (options->by != PMC_PART_CORE || record->machine.cores->len)
		return 0;
	pmc_error_set(error, "%s does not say which CPUs share a core",
		      record->label ?: "the record");
	pmc_error_fix(error, "use --per-cpu");
	return -EINVAL;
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
	if (renderer) {
		if (!page->streamed)
			renderer->head(page, first);
		renderer->intervals(page);
		renderer->body(page);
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
	struct pmc_page page = { out, .options = options, .streamed = stream && stream->started };
	int err = check_options(record, options, error);

	if (err)
		return err;
	page.columns = pmc_separated_columns(record, options, page.streamed);
	write_record(&page, record, true);
	fputs(options->format == PMC_FORMAT_JSON ? "\n" : "", out);
	return pmc_flush(out, error);
}

int pmc_render(FILE *out, const struct pmc_record *record, const struct pmc_render_options *options,
	       struct pmc_error *error)
{
	return pmc_render_rest(out, record, options, NULL, error);
}

int pmc_render_records(FILE *out, const GPtrArray *records,
		       const struct pmc_render_options *options, struct pmc_error *error)
{
	struct pmc_page page = { out, .options = options };
	bool json = options->format == PMC_FORMAT_JSON;

	pmc_for_each(const struct pmc_record, record, records) {
		int err = check_options(record, options, error);

		if (err)
			return err;
		page.columns |= pmc_separated_columns(record, options, false);
	}
	/* One record at a time, so that only one is ever in memory twice. */
	fputs(json ? "[" : "", out);
	for (guint i = 0; i < records->len; i++) {
		fputs(json && i ? ",\n" : "", out);
		write_record(&page, records->pdata[i], !i);
	}
	fputs(json ? "]\n" : "", out);
	if (options->format == PMC_FORMAT_TABLE && records->len > 1)
		pmc_write_summary(out, records);
	return pmc_flush(out, error);
}

int pmc_render_interval(FILE *out, const struct pmc_record *record,
			const struct pmc_render_options *options, struct pmc_stream *stream,
			struct pmc_error *error)
{
	const struct pmc_renderer *renderer = renderers[options->format];
	struct pmc_page page = { out, record, options, .streamed = true };

	if (!renderer)
		return 0;
	page.columns = pmc_separated_columns(record, options, true);
	if (!stream->started)
		renderer->head(&page, true);
	stream->started = true;
	renderer->intervals(&page);
	return pmc_flush(out, error);
}
