/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Taking off what stands in front of lines, and parting the hosts, ranks or files that it names. */
#ifndef PMC_IMPORT_STREAMS_H
#define PMC_IMPORT_STREAMS_H

#include <glib.h>

struct pmc_tagged_stream {
	char *name; /* NULL for the lines that name no source */
	GString *text;
	GArray *numbers; /* of guint: its lines' numbers in the file; NULL if it is the whole file */
};

/*
 * Takes @text, and returns its streams, whose lines have lost their prefixes, timestamps, and
 * comment or quote marks. @names is for pmc_name_kind().
 */
GPtrArray *pmc_split_streams(GHashTable *names, GString *text);

static inline guint pmc_stream_line(const struct pmc_tagged_stream *stream, guint index)
{
	return stream->numbers ? g_array_index(stream->numbers, guint, index) : index + 1;
}

#endif
