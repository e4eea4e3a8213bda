// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running gnuplot on a script, and putting text into that script safely. */
#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/common/text.h"
#include "output/escape.h"
#include "output/file.h"
#include "output/gnuplot.h"

/* The sizes and scales give all of them the same layout. */
static const struct terminal {
	const char *ending, *name, *unit;
	double on_screen, per_inch; /* its units in a pixel; and for print, in an inch */
	double font, line; /* their scales, where a pixel is one unit */
} terminals[] = {
	{ ".svg", "svg", "", 1, 96, 1.3, 1 },
	{ ".pdf", "pdfcairo", "in", 0.01, 1, 70.2, 72 },
	{ ".png", "pngcairo", "", 2, 300, 0.975, 1 },
	{ ".gp", "pdfcairo", "in", 0.01, 1, 70.2, 72 },
};

static bool is_script(const char *path)
{
	return !strcasecmp(strrchr(path, '.') ?: "", ".gp");
}

static FILE *scratch_file(void)
{
	int fd = memfd_create("gnuplot", MFD_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w+");

	if (fd >= 0 && !file)
		close(fd);
	return file;
}

/* "./" keeps gnuplot from taking a name that starts with | for a command. */
static void put_output(FILE *script, const char *path)
{
	g_autofree char *whole = pmc_output_name(path), *name = g_path_get_basename(whole);
	g_autofree char *pdf = g_strdup_printf("./%.*s.pdf", (int)strlen(name) - 3, name);

	fputs("# A figure of pmcctl, with its data. Draw it with: gnuplot THIS-FILE\nset output ",
	      script);
	pmc_gnuplot_text(script, pdf, SIZE_MAX);
	fputc('\n', script);
}

static void put_terminal(FILE *script, const struct terminal *terminal, double width, double height,
			 bool for_print)
{
	double scale = for_print ? terminal->per_inch / PMC_PIXELS_PER_INCH : terminal->on_screen;
	bool svg = terminal == terminals;

	width = *terminal->unit ? width * scale : round(width * scale);
	height = *terminal->unit ? height * scale : round(height * scale);
	fprintf(script, "set terminal %s size %g%s,%g%s noenhanced background 'white'",
		terminal->name, width, terminal->unit, height, terminal->unit);
	fprintf(script, " font '%s,10' fontscale %g linewidth %g", svg ? "sans-serif" : "sans",
		terminal->font * scale, terminal->line * scale);
	if (svg)
		fputs(for_print ? " fixed\n" : " dynamic\n", script);
	else
		fprintf(script, " pointscale %g\n", terminal->line * scale);
}

FILE *pmc_gnuplot_begin(const char *path, double width, double height, bool for_print, int *result,
			struct pmc_error *error)
{
	const char *ending = strrchr(path, '.');

	for (size_t i = 0; ending && i < PMC_COUNT_OF(terminals); i++) {
		FILE *script;

		if (strcasecmp(ending, terminals[i].ending))
			continue;
		script = scratch_file();
		if (!script) {
			*result =
				pmc_fail(error, -EIO, "cannot make a figure: %s", strerror(errno));
			return NULL;
		}
		fputs("set encoding utf8\n", script);
		put_terminal(script, &terminals[i], width, height, for_print);
		if (is_script(path))
			put_output(script, path);
		return script;
	}
	*result = pmc_fail(error, -EINVAL,
			   "a figure's name must end in .svg, .pdf, .png or .gp: %s", path);
	return NULL;
}

static int spawn(FILE *script, FILE *out, FILE *messages, pid_t *pid)
{
	/* -d: a user's ~/.gnuplot must not change the figure. */
	char *const arguments[] = { "gnuplot", "-d", NULL };
	posix_spawn_file_actions_t actions;
	int result = posix_spawn_file_actions_init(&actions);

	if (result)
		return result;
	result = posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
	if (!result)
		result = posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
	if (!result)
		result =
			posix_spawn_file_actions_adddup2(&actions, fileno(messages), STDERR_FILENO);
	if (!result)
		result = posix_spawnp(pid, arguments[0], &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	return result;
}

static int explain(FILE *messages, struct pmc_error *error)
{
	char line[256], last[sizeof(line)] = "it gave no reason";
	bool readable = !fseek(messages, 0, SEEK_SET);

	while (readable && fgets(line, sizeof(line), messages)) {
		line[strcspn(line, "\n")] = '\0';
		if (line[strspn(line, " ")])
			snprintf(last, sizeof(last), "%s", line + strspn(line, " "));
	}
	return pmc_fail(error, -EIO, "gnuplot failed: %s", last);
}

static int run_script(FILE *script, FILE *out, struct pmc_error *error)
{
	FILE *messages = scratch_file();
	int result, status = -1;
	pid_t pid;

	if (!messages || fflush(script) || ferror(script) || fseek(script, 0, SEEK_SET))
		result = EIO;
	else
		result = spawn(script, out, messages, &pid);
	if (result == ENOENT) {
		result = pmc_fail(error, -ENOENT, "--plot needs gnuplot, which is not on the PATH");
		pmc_error_fix(error, "install it: apt install gnuplot-nox, or dnf install gnuplot");
	} else if (result) {
		result = pmc_fail(error, -EIO, "cannot run gnuplot: %s", strerror(result));
	} else {
		while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
			continue;
		if (status)
			result = explain(messages, error);
	}
	if (messages)
		fclose(messages);
	return result;
}

static int deliver(FILE *figure, struct pmc_output *output, struct pmc_error *error)
{
	bool readable = !fseek(figure, 0, SEEK_SET);
	char block[1 << 14];

	while (readable && !feof(figure)) {
		fwrite(block, 1, fread(block, 1, sizeof(block), figure), output->file);
		readable = !ferror(figure);
	}
	return readable ? pmc_output_commit(output, error) :
			  pmc_fail(error, -EIO, "cannot read what gnuplot drew");
}

/* gnuplot does not notice a full disk, so the figure is collected first and written by us. */
static int draw(FILE *script, const char *path, bool keep, struct pmc_error *error)
{
	FILE *figure = scratch_file();
	struct pmc_output output = { 0 };
	int result;

	if (figure)
		result = pmc_output_open(&output, path, NULL, error);
	else
		result = pmc_fail(error, -EIO, "cannot make a figure: %s", strerror(errno));
	if (!result && !is_script(path))
		result = run_script(script, figure, error);
	if (!result && keep)
		result = deliver(is_script(path) ? script : figure, &output, error);
	pmc_output_discard(&output);
	if (figure)
		fclose(figure);
	fclose(script);
	return result;
}

int pmc_gnuplot_finish(FILE *script, const char *path, struct pmc_error *error)
{
	return draw(script, path, true, error);
}

int pmc_plot_check(const char *path, struct pmc_error *error)
{
	int result = 0;
	FILE *script = pmc_gnuplot_begin(path, 100, 100, false, &result, error);

	return script ? draw(script, path, false, error) : result;
}

/*
 * gnuplot runs what stands in backquotes and expands macros before it reads escapes, so whatever is
 * not known to be harmless goes in as an octal escape. So does a digit that would lengthen one.
 */
static bool put_character(FILE *script, gunichar point, bool after_escape)
{
	char bytes[8] = "";

	if (point < 0x80 && !g_ascii_isalpha(point) &&
	    !strchr(" _.,:()/+-*=<>%~!?[]", (int)point) &&
	    (after_escape || !g_ascii_isdigit(point))) {
		fprintf(script, "\\%03o", point);
		return true;
	}
	/* XML has no U+FFFE and U+FFFF. */
	g_unichar_to_utf8((point | 1) == 0xffff ? 0xfffd : point, bytes);
	fputs(bytes, script);
	return false;
}

static void put_string(FILE *script, const char *text, size_t most, bool is_format)
{
	g_autofree char *shown = pmc_terminal_text(text);
	size_t total = (size_t)g_utf8_strlen(shown, -1), position = 0;
	gunichar last = 0;
	bool escaped = false;

	fputc('"', script);
	for (const char *at = shown; *at; at = g_utf8_next_char(at)) {
		gunichar point = g_utf8_get_char(at);

		position++;
		if (total > most && position > most / 2 && position <= total - (most - 1) / 2) {
			if (position > most / 2 + 1)
				continue;
			point = 0x2026;
		}
		/* The SVG driver lets "&#x" and "]]>" through; a zero-width space parts them. */
		if ((last == '&' && point == '#') || (last == ']' && point == '>'))
			escaped = put_character(script, 0x200b, escaped);
		escaped = put_character(script, point, escaped);
		if (point == '%' && is_format)
			fputc('%', script);
		last = point;
	}
	fputc('"', script);
}

void pmc_gnuplot_text(FILE *script, const char *text, size_t most)
{
	put_string(script, text, most, false);
}

void pmc_gnuplot_tic(FILE *script, const char *text, size_t most)
{
	put_string(script, text, most, true);
}
