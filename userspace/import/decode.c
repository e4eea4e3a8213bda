// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From a file's bytes to plain lines. */
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "import/import.h"
#include "import/span.h"
#include "import/decode.h"

/* Room for a last newline and a NUL. */
#define SLACK 2

struct buffer {
	char *bytes;
	size_t length;
};

static int too_large(struct pmc_error *error)
{
	pmc_error_set(error, "larger than the limit of %lu MiB", PMC_IMPORT_MAX_BYTES >> 20);
	pmc_error_fix(error, "split it, for example with split -C 500M");
	return -EFBIG;
}

static int read_all(FILE *file, struct buffer *buffer, struct pmc_error *error)
{
	size_t room = 1 << 16;
	struct stat status;

	if (!fstat(fileno(file), &status) && S_ISREG(status.st_mode)) {
		if ((size_t)status.st_size > PMC_IMPORT_MAX_BYTES)
			return too_large(error);
		room = (size_t)status.st_size + 1;
	}
	for (;;) {
		char *grown = realloc(buffer->bytes, room + SLACK);

		if (!grown)
			return pmc_fail(error, -ENOMEM, "out of memory");
		buffer->bytes = grown;
		buffer->length += fread(grown + buffer->length, 1, room - buffer->length, file);
		if (ferror(file))
			return pmc_fail(error, -EIO, "%s", strerror(errno));
		if (buffer->length > PMC_IMPORT_MAX_BYTES)
			return too_large(error);
		if (buffer->length < room)
			return 0;
		room = room * 2 > PMC_IMPORT_MAX_BYTES ? PMC_IMPORT_MAX_BYTES + 1 : room * 2;
	}
}

/* Every grammar is ASCII, so only encodings that do not extend ASCII need converting. */
static const char *wide_encoding(const struct buffer *buffer)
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

	for (size_t i = 0; i < PMC_COUNT_OF(marks); i++)
		if (buffer->length >= marks[i].length &&
		    !memcmp(buffer->bytes, marks[i].mark, marks[i].length))
			return marks[i].encoding;
	return NULL;
}

static int to_utf8(struct buffer *buffer, const char *encoding, struct pmc_error *error)
{
	size_t in_left = buffer->length, out_left = buffer->length / 2 * 3;
	iconv_t converter = iconv_open("UTF-8", encoding);
	char *in = buffer->bytes, *converted, *out;

	if ((intptr_t)converter == -1)
		return pmc_fail(error, -EINVAL, "this system cannot convert %s", encoding);
	converted = malloc(out_left + SLACK);
	out = converted;
	if (converted)
		iconv(converter, &in, &in_left, &out, &out_left);
	iconv_close(converter);
	if (!converted)
		return pmc_fail(error, -ENOMEM, "out of memory");
	if (in_left) {
		free(converted);
		return pmc_fail(error, -EINVAL, "starts as %s, but is damaged at byte %zu",
				encoding, buffer->length - in_left);
	}
	free(buffer->bytes);
	buffer->bytes = converted;
	buffer->length = (size_t)(out - converted);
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

/* Copies one character that is not ASCII, or what stands for it, and returns where it ends. */
static const char *copy_wide(const char *in, char **out, bool after_ascii)
{
	static const struct {
		const char *bytes;
		char plain;
	} characters[] = {
		{ "\u00a0", ' ' }, { "\u202f", ' ' }, { "\u2009", ' ' }, { "\u2007", ' ' },
		{ "\u3000", ' ' }, { "\ufeff", 0 },   { "\u200b", 0 },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(characters); i++) {
		const char *next = pmc_after(in, characters[i].bytes);

		if (next) {
			if (characters[i].plain)
				*(*out)++ = characters[i].plain;
			return next;
		}
	}
	/* The no-break space of the 8-bit encodings; in UTF-8 this byte never follows ASCII. */
	if (*in == '\xa0' && after_ascii)
		*(*out)++ = ' ';
	else
		*(*out)++ = *in;
	return in + 1;
}

static const char *skip_marks(const char *at)
{
	for (;;) {
		size_t run = strspn(at, "-+;%!*");

		/* These are marks only before a blank: they also start numbers and empty fields. */
		if (run && pmc_is_blank(at[run]))
			at += run;
		else if (pmc_is_blank(*at) || *at == '#' || *at == '>' || *at == '`')
			at++;
		else if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
			at += strspn(at, "/*!");
		else
			return at;
	}
}

/* Trims the line from @start to @end where it lies, and returns where the next one goes. */
static char *finish_line(char *start, char *end)
{
	const char *first;

	*end = '\0';
	first = skip_marks(start);
	if (end - first >= 2 && end[-2] == '*' && end[-1] == '/')
		end -= 2;
	while (end > first && (pmc_is_blank(end[-1]) || end[-1] == '`'))
		end--;
	memmove(start, first, (size_t)(end - first));
	start += end - first;
	*start = '\n';
	return start + 1;
}

/* The text only shrinks, apart from a missing last newline, so this works in place. */
static void clean(struct buffer *buffer)
{
	const char *in = buffer->bytes, *end = in + buffer->length;
	char *out = buffer->bytes, *line = out;
	bool quoted = false, after_ascii = true;

	buffer->bytes[buffer->length] = '\0';
	while (in < end) {
		unsigned char c = (unsigned char)*in;

		if (c == '\n' || c == '\r') {
			/* A terminal adds a CR of its own to a CRLF. NULs: UTF-16 without a mark. */
			const char *next = in + 1;

			for (int i = 0; c == '\r' && i < 3 && next < end; i++)
				next += *next == '\r' || !*next;
			in = c == '\r' && *next == '\n' ? next + 1 : in + 1;
			out = finish_line(line, out);
			line = out;
			quoted = false;
		} else if (c == '\033') {
			in = skip_escape(in);
		} else if (c < ' ' && c != '\t') {
			in++;
		} else if (c >= 0x80 && !quoted) {
			/* The strings of a JSON record are data, and stay as they are. */
			in = copy_wide(in, &out, after_ascii);
		} else {
			if (c == '\\' && quoted && (in[1] == '"' || in[1] == '\\'))
				*out++ = *in++;
			else if (c == '"')
				quoted = !quoted;
			*out++ = *in++;
		}
		after_ascii = c < 0x80 || (out > line && out[-1] == ' ');
	}
	if (out > line)
		out = finish_line(line, out);
	*out = '\0';
}

int pmc_text_read(FILE *file, char **text, struct pmc_error *error)
{
	struct buffer buffer = { 0 };
	int result = read_all(file, &buffer, error);
	const char *encoding = result ? NULL : wide_encoding(&buffer);

	if (encoding)
		result = to_utf8(&buffer, encoding, error);
	if (result) {
		free(buffer.bytes);
		return result;
	}
	clean(&buffer);
	*text = buffer.bytes;
	return 0;
}
