// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl read and pmcctl stop: the totals of the session that "start" left. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "cli/cli.h"
#include "measure/collect.h"
#include "lib/common/text.h"
#include "output/file.h"

enum {
	KEY_RESET = PMC_KEY_OWN
};

struct reader {
	struct pmc_output_options options;
	bool reset, stop;
	struct pmc_device device;
	struct pmc_output output;
	struct pmc_reading reading;
	struct pmc_record *record;
	struct pmc_layout layout;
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

static int load_note(struct reader *reader, const struct pmc_session_info *session,
		     struct pmc_error *error)
{
	char *text = pmc_need(malloc((size_t)session->note_size + 1));
	struct pmc_note note = { session->id, (uintptr_t)text, session->note_size };
	int err;

	if (ioctl(reader->device.fd, PMC_IOCTL_NOTE, &note))
		err = pmc_fail(error, -EIO, "cannot read the session: %s", strerror(errno));
	else
		err = pmc_note_read(&reader->record, &reader->layout, text, note.size, error);
	free(text);
	return err;
}

static int write_report(struct reader *reader, struct pmc_error *error)
{
	const struct pmc_render_options *render = &reader->options.render;
	int err = pmc_render(reader->output.file, reader->record, render, error);

	if (!err)
		err = pmc_output_commit(&reader->output, error);
	/* Totals that were reset cannot be read again. */
	if (err && reader->reset)
		pmc_render(stderr, reader->record, render, &(struct pmc_error){ 0 });
	return err;
}

static int report(struct reader *reader, const struct pmc_session_info *session,
		  struct pmc_error *error)
{
	struct pmc_fill fill = { .layout = &reader->layout, .reading = &reader->reading };
	int err = load_note(reader, session, error);

	if (!err)
		err = pmc_device_read(&reader->device, session->id, reader->reset, &reader->reading,
				      error);
	if (err)
		return err;
	reader->record->started = (int64_t)(session->started_ns / 1000000000);
	fill.record = reader->record;
	err = pmc_fill_pass(&fill, error);
	if (!err)
		err = write_report(reader, error);
	if (err && reader->reset)
		pmc_text_append(error->cause, sizeof(error->cause),
				"; the counts were reset all the same");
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
		if (reader->options.path && strcmp(reader->options.path, "-") != 0)
			pmc_warn("'%s' was not written", reader->options.path);
		return 0;
	}
	err = report(reader, live, error);
	if (err && !error->fix[0])
		pmc_error_fix(error, "the session has stopped; 'pmcctl read' shows its totals");
	return err;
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

	/* Without the module there is no session, so loading it would be of no use. */
	err = pmc_device_open(&reader->device, &error);
	if (err == -ENOENT)
		refuse_no_session(&reader->device, &error);
	if (!err)
		err = pmc_output_open(&reader->output, reader->options.path, stdout, &error);
	if (!err)
		err = reader->stop ? stop_session(reader, &error) : read_session(reader, &error);

	if (err)
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	else if (reader->record && pmc_record_has_invalid(reader->record))
		status = PMC_EXIT_INVALID;
	else
		status = PMC_EXIT_OK;
	if (reader->record)
		pmc_record_free(reader->record);
	pmc_reading_free(&reader->reading);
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
