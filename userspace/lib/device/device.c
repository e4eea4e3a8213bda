// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The requests to /dev/pmcctl that need no session of our own. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/device/device.h"

static int refuse_version(struct pmc_error *error, const char *version)
{
	pmc_error_set(error, "the loaded module (%s) does not match this pmcctl (%s)", version,
		      PMC_VERSION);
	pmc_error_fix(error,
		      "as root, run 'pmcctl unload', so that the installed module is loaded next");
	return -EPROTO;
}

int pmc_device_refresh(struct pmc_device *device, struct pmc_error *error)
{
	struct pmc_device_status status = { 0 };

	if (ioctl(device->fd, PMC_IOCTL_STATUS, &status))
		return refuse_version(error, "of unknown version");
	memcpy(device->version, status.version, sizeof(device->version) - 1);
	if (status.abi_version != PMC_ABI_VERSION)
		return refuse_version(error, device->version);
	device->abi_revision = status.abi_revision;
	device->cpu_limit = status.cpu_limit;
	device->live = status.live;
	device->stopped = status.stopped;
	return 0;
}

static const char *way_in(int err)
{
	const mode_t for_group = 0060;
	struct stat node;

	/* A file's permissions give EACCES, and a cgroup's list of devices gives EPERM. */
	if (err == -EPERM || !geteuid())
		return "run on the host, or have the container or the security policy allow the device";
	if (!stat(PMC_DEVICE_PATH, &node) && (node.st_mode & for_group) == for_group)
		return "run as root (sudo), or as a member of the device's group";
	return "run as root (sudo), or have root open the device to a group, as install.md shows";
}

int pmc_device_open(struct pmc_device *device, struct pmc_error *error)
{
	int err;

	*device = (struct pmc_device){ .fd = open(PMC_DEVICE_PATH, O_RDWR | O_CLOEXEC) };
	if (device->fd >= 0) {
		err = pmc_device_refresh(device, error);
		if (err)
			pmc_device_close(device);
		return err;
	}
	err = -errno;
	if (err == -ENOENT || err == -ENODEV || err == -ENXIO) {
		pmc_error_set(error, "the pmcctl module is not loaded");
		pmc_error_fix(error, "run 'pmcctl load' as root");
		return -ENOENT;
	}
	pmc_error_set(error, "cannot open " PMC_DEVICE_PATH ": %s", strerror(-err));
	if (err == -EACCES || err == -EPERM)
		pmc_error_fix(error, "%s", way_in(err));
	return err;
}

void pmc_device_close(struct pmc_device *device)
{
	if (device->fd >= 0)
		close(device->fd);
	device->fd = -1;
}

int pmc_device_stop(struct pmc_device *device, const struct pmc_session_info *session,
		    struct pmc_error *error)
{
	uint64_t id = session->id;
	char owner[256];
	int err;

	if (!ioctl(device->fd, PMC_IOCTL_STOP, &id))
		return 0;
	err = -errno;
	if (err == -ENOENT)
		return pmc_fail(error, err, "the session has already ended");
	if (err != -EPERM)
		return pmc_fail(error, err, "cannot stop the session: %s", strerror(-err));
	pmc_describe_owner(session, owner, sizeof(owner));
	pmc_error_set(error, "cannot stop a session of another user: %s", owner);
	pmc_error_fix(error, "ask that user, or root, to run 'pmcctl stop'");
	return err;
}

/* Makes room for @array->length elements and some more, since a live session keeps growing. */
static void *make_room(void *memory, struct pmc_array *array, size_t size, bool *failed)
{
	size_t capacity = (size_t)array->length + array->length / 4 + 8;
	void *larger;

	if (memory && array->length <= array->capacity)
		return memory;
	larger = capacity > UINT32_MAX ? NULL : reallocarray(memory, capacity, size);
	if (!larger) {
		*failed = true;
		return memory;
	}
	array->address = (uintptr_t)larger;
	array->capacity = capacity;
	return larger;
}

static int prepare_request(const struct pmc_device *device, struct pmc_reading *reading,
			   uint64_t session, bool reset)
{
	struct pmc_read *head = &reading->head;
	bool failed = false;

	reading->cpus = make_room(reading->cpus, &head->cpus, sizeof(*reading->cpus), &failed);
	reading->regions =
		make_room(reading->regions, &head->regions, sizeof(*reading->regions), &failed);
	reading->region_counts = make_room(reading->region_counts, &head->region_counts,
					   sizeof(*reading->region_counts), &failed);
	if (device->abi_revision >= 1 && pmc_sections_make_room(&reading->results))
		failed = true;
	*head = (struct pmc_read){
		.id = session,
		.flags = reset ? PMC_READ_RESET : 0,
		.cpus = { head->cpus.address, head->cpus.capacity },
		.regions = { head->regions.address, head->regions.capacity },
		.region_counts = { head->region_counts.address, head->region_counts.capacity },
		.results = (uintptr_t)reading->results,
	};
	if (device->abi_revision >= 2)
		head->flags |= PMC_READ_UNITS | (reading->without_details ? 0 : PMC_READ_DETAILS);
	return failed ? -ENOMEM : 0;
}

/* Takes NULL. */
static void find_results(struct pmc_reading *reading, const struct pmc_sections *results)
{
	size_t rows = reading->head.region_counts.length;
	const uint64_t *missed = pmc_sections_find(results, PMC_RESULT_MISSED, sizeof(*missed));
	struct pmc_content owners = pmc_sections_get(results, PMC_RESULT_OWNERS);

	reading->inner_calls = pmc_sections_find(results, PMC_RESULT_INNER_CALLS,
						 rows * sizeof(*reading->inner_calls));
	reading->units = pmc_sections_find(results, PMC_RESULT_UNITS, rows * sizeof(uint64_t));
	reading->details =
		pmc_sections_find(results, PMC_RESULT_DETAILS, sizeof(*reading->details));
	reading->bins = pmc_sections_get(results, PMC_RESULT_BINS);
	reading->paths = pmc_sections_get(results, PMC_RESULT_PATHS);
	reading->rows = pmc_sections_get(results, PMC_RESULT_ROWS);
	reading->parts = pmc_sections_find(results, PMC_RESULT_PARTS, sizeof(*reading->parts));
	reading->turns = pmc_sections_find(results, PMC_RESULT_TURNS, sizeof(*reading->turns));
	reading->owners = (const void *)owners.bytes;
	reading->n_owners = owners.size / sizeof(*reading->owners);
	reading->missed_calls = missed ? *missed : 0;
}

int pmc_device_read(struct pmc_device *device, uint64_t session, bool reset,
		    struct pmc_reading *reading, struct pmc_error *error)
{
	int err;

	reading->head.cpus.length = device->cpu_limit;
	do {
		err = prepare_request(device, reading, session, reset);
		if (!err && ioctl(device->fd, PMC_IOCTL_READ, &reading->head))
			err = -errno;
	} while (err == -ENOSPC || err == -EINTR);
	find_results(reading, err ? NULL : reading->results);
	if (!err)
		return 0;

	reading->head.cpus.length = 0;
	reading->head.regions.length = 0;
	reading->head.region_counts.length = 0;
	if (err == -ENOENT)
		return pmc_fail(error, err,
				"the session's results have been replaced by another's");
	if (err != -EPERM)
		return pmc_fail(error, err, "cannot read the counters: %s", strerror(-err));
	if (!reset) {
		pmc_error_set(error, "cannot read a session of another user that has --by");
		pmc_error_fix(error, "run as root (sudo)");
		return err;
	}
	pmc_error_set(error, "cannot reset a session of another user");
	pmc_error_fix(error, "read it without --reset");
	return err;
}

void pmc_reading_free(struct pmc_reading *reading)
{
	free(reading->cpus);
	free(reading->regions);
	free(reading->region_counts);
	free(reading->results);
	*reading = (struct pmc_reading){ 0 };
}

const char *pmc_cpu_trouble(uint32_t flags)
{
	if (flags & PMC_CPU_FAILED)
		return "the counters could not be programmed after hotplug or resume";
	if (flags & PMC_CPU_REPROGRAMMED)
		return "something else reprogrammed the counters (likwid, PCM or wrmsr, perhaps)";
	if (flags & PMC_CPU_JUMPED)
		return "something else wrote to a counter (likwid, PCM or wrmsr, perhaps)";
	return NULL;
}
