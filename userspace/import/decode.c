// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From a file's bytes to plain lines. */
#include <errno.h>
#include <sys/stat.h>

#include "import/decode.h"
#include "import/import.h"
#include "import/span.h"

#define CHUNK (1 << 16)

static int too_large(struct pmc_error *error)
{
	pmc_error_set(error, "larger than the limit of %lu MiB", PMC_IMPORT_MAX_BYTES >> 20);
	pmc_error_fix(error, "split it, for example with split -C 500M");
	return -EFBIG;
}

/* Whatever we wrote is read, however long it is. Its first key is "format". */
static bool starts_as_record(const char *text)
{
	return pmc_after(text + strspn(text, "[{ \t\r\n"), "\"format\"");
}

static int read_all(FILE *file, GString *text, struct pmc_error *error)
{
	struct stat status;
	size_t size = !fstat(fileno(file), &status) && S_ISREG(status.st_mode) ?
			      (size_t)status.st_size :
			      0;

	while (!feof(file)) {
		char chunk[CHUNK];
		size_t length = fread(chunk, 1, sizeof(chunk), file);

		if (ferror(file))
			return pmc_fail(error, -EIO, "%s", strerror(errno));
		g_string_append_len(text, chunk, (gssize)length);
		if (MAX(size, text->len) > PMC_IMPORT_MAX_BYTES && !starts_as_record(text->str))
			return too_large(error);
	}
	return 0;
}

/* What the byte-order mark names, or NULL for UTF-8. */
static const char *marked_encoding(const GString *text)
{
	static const struct {
		const char *mark, *encoding;
		size_t length;
	} marks[] = {
		{ "\xff\xfe\0\0", "UTF-32LE", 4 },
		{ "\0\0\xfe\xff", "UTF-32BE", 4 },
		{ "\xff\xfe", "UTF-16LE", 2 },
		{ "\xfe\xff", "UTF-16BE", 2 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (text->len >= marks[i].length &&
		    !memcmp(text->str, marks[i].mark, marks[i].length))
			return marks[i].encoding;
	return NULL;
}

static int to_utf8(GString **text, const char *encoding, struct pmc_error *error)
{
	g_autoptr(GError) problem = NULL;
	gsize used, length;
	g_autofree char *converted = g_convert((*text)->str, (gssize)(*text)->len, "UTF-8",
					       encoding, &used, &length, &problem);

	if (g_error_matches(problem, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
		return pmc_fail(error, -EINVAL, "this system cannot convert %s", encoding);
	if (!converted || used < (*text)->len)
		return pmc_fail(error, -EINVAL, "starts as %s, but is damaged at byte %zu",
				encoding, used);
	g_string_free(*text, true);
	*text = g_string_new_len(converted, (gssize)length);
	return 0;
}

/* ECMA-48: a control sequence such as a colour, or an escape with intermediate bytes. */
static const char *skip_escape(const char *at)
{
	char last_inner = at[1] == '[' ? '?' : '/';

	at += at[1] == '[' ? 2 : 1;
	while (*at >= ' ' && *at <= last_inner)
		at++;
	return *at > last_inner && *at <= '~' ? at + 1 : at;
}

/* Copies a byte that is not ASCII, or what a Unicode space stands for. Returns what follows. */
static const char *copy_non_ascii(const char *in, char **out)
{
	static const struct {
		const char *bytes;
		char plain;
	} characters[] = {
		{ "\u00a0", ' ' }, { "\u202f", ' ' }, { "\u2009", ' ' }, { "\u2007", ' ' },
		{ "\u3000", ' ' }, { "\ufeff", 0 },   { "\u200b", 0 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(characters); i++) {
		const char *next = pmc_after(in, characters[i].bytes);

		if (next) {
			if (characters[i].plain)
				*(*out)++ = characters[i].plain;
			return next;
		}
	}
	*(*out)++ = *in;
	return in + 1;
}

/* Trims the end of the line from @start to @end, and returns where the next one goes. */
static char *finish_line(char *start, char *end)
{
	if (end - start >= 2 && end[-2] == '*' && end[-1] == '/')
		end -= 2;
	while (end > start && pmc_is_padding(end[-1]))
		end--;
	*end = '\n';
	return end + 1;
}

/* The length of Markdown's bold or code mark at @in, if a word starts or ends there. */
static size_t emphasis_length(const char *in, char before)
{
	size_t length = *in == '`' ? 1 : in[0] == '*' && in[1] == '*' ? 2 : 0;

	return length && (strchr(" \t|", before) || strchr(" \t\r\n|:,*`", in[length])) &&
			       in[length] != *in && before != *in && before != '/' ?
		       length :
		       0;
}

/* The text only shrinks, apart from a missing last newline, so this works in place. */
static void clean(GString *text)
{
	size_t length = text->len;
	char *out = g_string_set_size(text, length + 1)->str, *line = out;
	const char *in = out, *end = in + length;
	bool quoted = false;

	while (in < end) {
		unsigned char c = (unsigned char)*in;

		if (c == '\n' || c == '\r') {
			/* A terminal adds a CR of its own to a CRLF. */
			const char *next = in + 1;

			while (c == '\r' && *next == '\r' && next < in + 4)
				next++;
			in = c == '\r' && *next == '\n' ? next + 1 : in + 1;
			out = finish_line(line, out);
			line = out;
			quoted = false;
		} else if (c == '\033') {
			in = skip_escape(in);
		} else if (c < ' ' && c != '\t') {
			if (!*in++)
				*out++ = PMC_SUB;
		} else if (c >= 0x80 && !quoted) {
			/* The strings of a JSON record are data, and stay as they are. */
			in = copy_non_ascii(in, &out);
		} else if (!quoted && emphasis_length(in, out > line ? out[-1] : ' ')) {
			in += c == '*' ? 2 : 1;
		} else {
			if (c == '\\' && quoted && (in[1] == '"' || in[1] == '\\'))
				*out++ = *in++;
			else if (c == '"')
				quoted = !quoted;
			*out++ = *in++;
		}
	}
	if (out > line)
		out = finish_line(line, out);
	g_string_truncate(text, (gsize)(out - text->str));
}

/* Every grammar is ASCII, so another encoding hides a row only by its NULs or no-break spaces. */
static size_t first_line_not_utf8(const char *line)
{
	for (size_t number = 1, length; *line; number++, line += length + 1) {
		while (pmc_is_padding(*line))
			line++;
		length = (size_t)(strchr(line, '\n') - line);
		if ((memchr(line, PMC_SUB, length) ||
		     (memchr(line, 0xa0, length) && !g_utf8_validate_len(line, length, NULL))) &&
		    strcspn(line, "0123456789\n") < length)
			return number;
	}
	return 0;
}

int pmc_decode_file(FILE *file, GString **text, size_t *not_utf8, struct pmc_error *error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	int result = read_all(file, bytes, error);
	const char *encoding = marked_encoding(bytes);

	if (!result && encoding)
		result = to_utf8(&bytes, encoding, error);
	if (result)
		return result;
	clean(bytes);
	*not_utf8 = first_line_not_utf8(bytes->str);
	*text = g_steal_pointer(&bytes);
	return 0;
}
