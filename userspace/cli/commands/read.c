// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl read and pmcctl stop: the totals of the session that "start" left. */
#include <errno.h>
#include <string.h>

#include "cli/side_files.h"
#include "measure/saved_session.h"

enum {
	KEY_RESET = PMC_KEYS_OWN
};

struct reader {
	struct pmc_output_options options;
	bool reset, stop;
	struct pmc_device device;
	struct pmc_output output;
	struct pmc_side_files files;
	struct pmc_saved_session saved;
	struct pmc_record *record;
	bool file_failed;
};

static int refuse_no_session(const struct pmc_device *device, struct pmc_error *error)
{
	char owner[256];

	if (device->live.id) {
		pmc_describe_owner(&device->live, owner, sizeof(owner));
		pmc_error_set(error, "the running session reports only to its own program: %s",
			      owner);
		pmc_error_fix(error, "%s", pmc_stop_advice(&device->live));
		return -EBUSY;
	}
	pmc_error_set(error, "no session is running");
	if (device->stopped.id)
		pmc_error_fix(error,
			      "'pmcctl read' shows the last totals, 'pmcctl start' counts anew");
	else
		pmc_error_fix(error, "start one, as in 'pmcctl start l1_hit l1_miss'");
	return -ENOENT;
}

static int report(struct reader *reader, const struct pmc_session_info *session,
		  struct pmc_error *error)
{
	const struct pmc_render_options *render = &reader->options.render;
	int err = pmc_saved_session_read(&reader->record, &reader->device, session, reader->reset,
					 error);

	if (err)
		return err;
	pmc_add_wanted_places(reader->record, &reader->options);
	err = pmc_render(reader->output.file, reader->record, render, error) ?:
		      pmc_output_commit(&reader->output, error);
	reader->file_failed |=
		pmc_side_files_write_one(&reader->files, &reader->options, reader->record) != 0;
	/* Totals that were reset cannot be read again. */
	if (err && reader->reset) {
		pmc_render(stderr, reader->record, render, NULL);
		g_strlcat(error->cause, PMC_RESET_ANYWAY, sizeof(error->cause));
	}
	return err;
}

static int read_session(struct reader *reader, struct pmc_error *error)
{
	const struct pmc_device *device = &reader->device;

	if (device->live.flags & PMC_SESSION_DETACHED)
		return report(reader, &device->live, error);
	if (!device->stopped.id || reader->reset)
		return refuse_no_session(device, error);
	pmc_note("the session has been stopped; these are its final totals");
	return report(reader, &device->stopped, error);
}

static void warn_unwritten(const struct pmc_output_options *options)
{
	const char *const paths[] = { options->path, options->calls, options->folded,
				      options->figure.path };

	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
		if (paths[i] && strcmp(paths[i], "-") != 0)
			pmc_warn("'%s' was not written", paths[i]);
}

static void open_remembered_files(struct reader *reader)
{
	struct pmc_output_options *options = &reader->options;
	const struct pmc_saved_session *saved = &reader->saved;

	if (saved->files_withheld && !options->calls && !options->folded)
		pmc_warn(
			"the session is another user's, so the files that it names are not written; give --calls or --folded");
	options->calls = options->calls ?: saved->calls;
	options->folded = options->folded ?: saved->folded;
	reader->file_failed = pmc_side_files_open(&reader->files, options) != 0;
}

static int stop_session(struct reader *reader, struct pmc_error *error)
{
	const struct pmc_session_info *live = &reader->device.live;
	char owner[256];
	int err;

	if (!live->id)
		return refuse_no_session(&reader->device, error);
	err = pmc_device_stop(&reader->device, live, error);
	if (err)
		return err;
	if (!(live->flags & PMC_SESSION_DETACHED)) {
		pmc_describe_owner(live, owner, sizeof(owner));
		pmc_note("stopped the session of %s; its own program has its counts", owner);
		warn_unwritten(&reader->options);
		return 0;
	}
	if (!reader->saved.record)
		reader->saved = pmc_saved_session_peek(&reader->device, live);
	open_remembered_files(reader);
	err = report(reader, live, error);
	if (err && !error->fix[0])
		pmc_error_fix(error, "the session has stopped; 'pmcctl read' shows its totals");
	return err;
}

/* What can be refused is, before the session is stopped or reset. Returns an exit status. */
static int prepare(struct reader *reader)
{
	struct pmc_output_options *options = &reader->options;
	struct pmc_device *device = &reader->device;
	int status = pmc_side_files_open(&reader->files, options);

	/* All that "stop" does first is counted. */
	if (status || (reader->stop && !options->render.sort))
		return status;
	if (device->live.flags & PMC_SESSION_DETACHED)
		reader->saved = pmc_saved_session_peek(device, &device->live);
	else if (device->stopped.id && !reader->stop && !reader->reset)
		reader->saved = pmc_saved_session_peek(device, &device->stopped);
	if (!reader->saved.record)
		return PMC_EXIT_OK;
	status = pmc_refuse_sort(options, &reader->saved.record, 1);
	if (status || reader->stop)
		return status;
	open_remembered_files(reader);
	return reader->file_failed && reader->reset ? PMC_EXIT_FAILED : PMC_EXIT_OK;
}

static int show_session(struct reader *reader)
{
	struct pmc_error error;

	if (reader->stop ? stop_session(reader, &error) : read_session(reader, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (reader->file_failed)
		return PMC_EXIT_FAILED;
	return reader->record && pmc_record_has_invalid(reader->record) ? PMC_EXIT_INVALID :
									  PMC_EXIT_OK;
}

static int run_reader(struct reader *reader, int argc, char **argv)
{
	struct pmc_error error;
	int key, err, status;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (!pmc_output_option(&reader->options, key))
			reader->reset = true;
	}
	pmc_no_operands(argc, argv);
	pmc_output_options_settle(&reader->options);
	status = pmc_refuse_plot(&reader->options);
	if (status)
		return status;

	/* Without the module there is no session, so loading it would be of no use. */
	err = pmc_device_open(&reader->device, &error);
	if (err == -ENOENT)
		refuse_no_session(&reader->device, &error);
	if (!err)
		err = pmc_open_report(&reader->output, &reader->options, stdout, &error);
	if (err)
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	else
		status = prepare(reader) ?: show_session(reader);

	pmc_record_free(reader->record);
	pmc_saved_session_clear(&reader->saved);
	pmc_side_files_discard(&reader->files);
	pmc_output_discard(&reader->output);
	pmc_device_close(&reader->device);
	return status;
}

static int run_read(int argc, char **argv)
{
	return run_reader(&(struct reader){ .stop = false }, argc, argv);
}

static int run_stop(int argc, char **argv)
{
	return run_reader(&(struct reader){ .stop = true }, argc, argv);
}

static const struct pmc_option stop_options[] = PMC_COUNTS_OPTIONS({});

static const struct pmc_option read_options[] = {
	{ "reset", KEY_RESET, NULL, "count from zero again after this read" },
	{ .more = stop_options },
};

const struct pmc_command pmc_command_read = {
	.name = "read",
	.summary = "show the totals so far, with regions",
	.usage = "[--per-cpu] [--reset] [OPTIONS]",
	.details =
		"After 'pmcctl stop' it shows the final totals, until the next 'pmcctl start'.\n",
	.example = "pmcctl read --per-cpu",
	.options = read_options,
	.run = run_read,
};

const struct pmc_command pmc_command_stop = {
	.name = "stop",
	.summary = "show the final totals, and give the counters back",
	.usage = "[OPTIONS]",
	.details = "Only root can stop the session of another user.\n",
	.example = "pmcctl stop --json -o result.json",
	.options = stop_options,
	.run = run_stop,
};
