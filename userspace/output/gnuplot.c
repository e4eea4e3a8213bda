// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running gnuplot on a script, and putting text into that script safely. */
#include <errno.h>
#include <spawn.h>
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

/* The sizes and scales give all three the same layout. */
static const struct terminal {
	const char *ending, *name, *unit, *options;
	double scale;
} terminals[] = {
	{ ".svg", "svg", "", "dynamic font 'sans-serif,13'", 1 },
	{ ".pdf", "pdfcairo", "in", "font 'sans,10' fontscale 0.65", 0.01 },
	{ ".png", "pngcairo", "", "font 'sans,10' fontscale 2 linewidth 2 pointscale 2", 2 },
};

static FILE *scratch_file(void)
{
	int fd = memfd_create("gnuplot", MFD_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w+");

	if (fd >= 0 && !file)
		close(fd);
	return file;
}

FILE *pmc_gnuplot_begin(const char *path, int width, int height, int *result,
			struct pmc_error *error)
{
	const char *ending = strrchr(path, '.');

	for (size_t i = 0; ending && i < PMC_COUNT_OF(terminals); i++) {
		const struct terminal *terminal = &terminals[i];
		FILE *script;

		if (strcasecmp(ending, terminal->ending))
			continue;
		script = scratch_file();
		if (!script) {
			*result =
				pmc_fail(error, -EIO, "cannot make a figure: %s", strerror(errno));
			return NULL;
		}
		fputs("set encoding utf8\n", script);
		fprintf(script, "set terminal %s size %g%s,%g%s noenhanced background 'white' %s\n",
			terminal->name, width * terminal->scale, terminal->unit,
			height * terminal->scale, terminal->unit, terminal->options);
		return script;
	}
	*result = pmc_fail(error, -EINVAL, "a figure's name must end in .svg, .pdf or .png: %s",
			   path);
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
	if (!result)
		result = run_script(script, figure, error);
	if (!result && keep)
		result = deliver(figure, &output, error);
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
	FILE *script = pmc_gnuplot_begin(path, 100, 100, &result, error);

	return script ? draw(script, path, false, error) : result;
}

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

/*
 * gnuplot runs what stands in backquotes and expands macros before it reads escapes, so every byte
 * but letters and spaces goes in as an octal escape.
 */
static void put_string(FILE *script, const char *text, size_t most, bool is_format)
{
	g_autofree char *shown = pmc_terminal_text(text);
	size_t total = 0, position = 0;

	for (const char *at = shown; *at; at++)
		total += starts_character(*at);
	fputc('"', script);
	for (const char *at = shown; *at; at++) {
		position += starts_character(*at);
		if (total > most && position > most / 2 && position <= total - (most - 1) / 2) {
			if (position == most / 2 + 1 && starts_character(*at))
				fputs("\u2026", script);
			continue;
		}
		if (*at == ' ' || (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z'))
			fputc(*at, script);
		else
			fprintf(script, "\\%03o", (unsigned char)*at);
		if (*at == '%' && is_format)
			fputs("\\045", script);
		/* The SVG driver lets "&#x" through as markup; a zero-width space prevents that. */
		if (*at == '&' && at[1] == '#')
			fputs("\u200b", script);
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
