// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counting perf's software events, which the kernel allows while we hold the PMU. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "measure/software.h"

/* One event on one thread or one CPU. */
struct source {
	struct pmc_count *count;
	int fd, cpu; /* PMC_ALL for a thread */
	uint64_t zero, value, reported; /* the last two are since @zero */
	enum pmc_status status;
};

struct pmc_software {
	struct pmc_record *record;
	const struct pmc_event_list *events;
	const struct pmc_targets *targets;
	const struct pmc_cpu_list *cpus;
	struct pmc_count *counts[PMC_MAX_SOFTWARE_EVENTS]; /* NULL: not ours, or refused */
	GArray *sources; /* those of one event follow each other */
	GPtrArray *ended; /* such an array for each pass that has ended, or NULL */
};

#define for_each_source(source, array)                                                    \
	for (struct source *source = (void *)(array)->data;                               \
	     (array)->len && source < &g_array_index(array, struct source, (array)->len); \
	     source++)

static void free_sources(void *sources)
{
	if (sources)
		g_array_unref(sources);
}

struct pmc_software *pmc_software_new(struct pmc_record *record,
				      const struct pmc_event_list *events,
				      const struct pmc_targets *targets,
				      const struct pmc_cpu_list *cpus)
{
	struct pmc_software *software;

	if (events->n_software == events->timed)
		return NULL;
	software = g_new0(struct pmc_software, 1);
	*software = (struct pmc_software){
		record,
		events,
		targets,
		cpus,
		.sources = g_array_new(false, false, sizeof(struct source)),
		.ended = g_ptr_array_new_with_free_func(free_sources),
	};
	for (size_t i = 0; i < events->n_software; i++) {
		const struct pmc_software_event *event = &events->software[i];

		if (event->kind->config == PMC_BY_MODULE)
			continue;
		software->counts[i] = pmc_record_find_count(record, event->text, NULL);
		software->counts[i]->note = event->kind->unit ? "nanoseconds" : NULL;
	}
	return software;
}

static void close_from(GArray *sources, guint first)
{
	for (guint i = first; i < sources->len; i++) {
		struct source *source = &g_array_index(sources, struct source, i);

		if (source->fd >= 0)
			close(source->fd);
		source->fd = -1;
	}
}

void pmc_software_free(struct pmc_software *software)
{
	if (!software)
		return;
	close_from(software->sources, 0);
	g_array_unref(software->sources);
	g_ptr_array_unref(software->ended);
	g_free(software);
}

/* All are listed before any is counted: a new thread inherits that, and must not count twice. */
static GArray *list_threads(const struct pmc_targets *targets, pid_t child)
{
	GArray *threads = g_array_new(false, false, sizeof(pid_t));

	if (targets->kind == PMC_TARGET_THREADS)
		g_array_append_vals(threads, targets->ids, targets->count);
	else if (!targets->kind && child)
		g_array_append_val(threads, child);
	for (unsigned int i = 0; targets->kind == PMC_TARGET_PROCESS && i < targets->count; i++) {
		g_autofree char *path = g_strdup_printf("/proc/%d/task", targets->ids[i]);
		g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
		const char *name;

		while (directory && (name = g_dir_read_name(directory)))
			g_array_append_vals(threads, &(pid_t){ (pid_t)strtol(name, NULL, 10) }, 1);
	}
	return threads;
}

/* Returns 0 or an errno. Threads that have ended and CPUs that are offline are passed over. */
static int open_event(struct pmc_software *software, size_t index, const GArray *threads,
		      bool by_task)
{
	const struct pmc_software_event *event = &software->events->software[index];
	const struct pmc_targets *targets = software->targets;
	bool from_exec = by_task && !targets->kind;
	guint before = software->sources->len;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = event->kind->config,
		.disabled = from_exec,
		.enable_on_exec = from_exec,
		.inherit = by_task,
		.exclude_user = !event->user,
		/* A clock runs in both modes all the same, and so needs less privilege. */
		.exclude_kernel = !event->kernel || event->kind->unit,
	};

	/* A cgroup has no time of its own for task-clock to read. */
	if (targets->cgroup && attr.config == PERF_COUNT_SW_TASK_CLOCK)
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
	for (size_t i = 0; i < (by_task ? threads->len : software->cpus->count); i++) {
		struct source source = { software->counts[index],
					 .cpu = by_task ? PMC_ALL : (int)software->cpus->cpus[i] };
		int whose = by_task ? g_array_index(threads, pid_t, i) : -1;

		source.fd = (int)syscall(SYS_perf_event_open, &attr,
					 targets->cgroup ? targets->ids[0] : whose, source.cpu, -1,
					 PERF_FLAG_FD_CLOEXEC |
						 (targets->cgroup ? PERF_FLAG_PID_CGROUP : 0));
		if (source.fd >= 0)
			g_array_append_val(software->sources, source);
		else if (errno != (by_task ? ESRCH : ENODEV))
			return errno;
	}
	return software->sources->len > before ? 0 : ESRCH;
}

static void give_up(struct pmc_software *software, size_t index, int reason)
{
	struct pmc_count *count = g_steal_pointer(&software->counts[index]);
	const char *why =
		reason == EACCES || reason == EPERM ?
			"the kernel does not let this user count it; run as root, or lower kernel.perf_event_paranoid" :
			pmc_record_textf(software->record, "the kernel would not count it: %s",
					 strerror(reason));

	if (reason == ENOENT && software->targets->cgroup)
		why = "the kernel's perf_event controller is not on this cgroup";
	if (!count->values.passes->len && !software->ended->len)
		count->note = why;
	pmc_record_warn(software->record, "%s is not measured%s: %s", count->event,
			count->note == why ? "" : " in the later passes and runs", why);
}

void pmc_software_open(struct pmc_software *software, pid_t child)
{
	g_autoptr(GArray) threads = NULL;
	struct rlimit files;
	bool by_task;

	if (!software)
		return;
	by_task = software->targets->kind ? pmc_targets_can_end(software->targets) : child;
	threads = list_threads(software->targets, child);
	close_from(software->sources, 0);
	g_array_set_size(software->sources, 0);
	/* Each thread or CPU takes a descriptor. The next command must inherit the old limit. */
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	for (size_t i = 0; i < software->events->n_software; i++) {
		guint first = software->sources->len;
		int reason = software->counts[i] ? open_event(software, i, threads, by_task) : 0;

		if (!reason)
			continue;
		close_from(software->sources, first);
		g_array_set_size(software->sources, first);
		give_up(software, i, reason);
	}
	setrlimit(RLIMIT_NOFILE, &files);
}

void pmc_software_read(struct pmc_software *software)
{
	if (!software)
		return;
	for_each_source(source, software->sources) {
		uint64_t total;

		if (read(source->fd, &total, sizeof(total)) == sizeof(total))
			source->value = total - source->zero;
		else
			source->status = PMC_INVALID;
	}
}

void pmc_software_reset(struct pmc_software *software)
{
	if (!software)
		return;
	pmc_software_read(software);
	for_each_source(source, software->sources)
		source->zero += source->value;
}

void pmc_software_settle(struct pmc_software *software, const struct pmc_reading *reading,
			 bool final)
{
	const char *fault = NULL;

	if (!software)
		return;
	for (size_t i = 0; i < reading->head.cpus.length; i++)
		if (reading->cpus[i].flags & PMC_CPU_HOTPLUGGED || reading->head.suspends)
			fault = "the kernel stops counting it on a CPU that goes offline";
	for_each_source(source, software->sources) {
		if (!fault || source->cpu == PMC_ALL)
			continue;
		source->status = PMC_INVALID;
		pmc_record_warn(software->record, "%s is invalid: %s", source->count->event, fault);
	}
	if (final)
		close_from(software->sources, 0);
}

static int explain(int err, struct pmc_error *error)
{
	return err ? pmc_fail(error, err, "a software event's count is too large for a record") : 0;
}

int pmc_software_add_interval(struct pmc_software *software, int run, int pass, double time,
			      bool per_cpu, struct pmc_error *error)
{
	struct pmc_value sum = { 0 };
	int err = 0;

	for (guint i = 0; !err && software && i < software->sources->len; i++) {
		struct source *source = &g_array_index(software->sources, struct source, i);
		int cpu = per_cpu ? source->cpu : PMC_ALL;

		sum.count += source->value - source->reported;
		sum.status = MAX(sum.status, source->status);
		source->reported = source->value;
		if (cpu == PMC_ALL && i + 1 < software->sources->len &&
		    source[1].count == source->count)
			continue;
		err = pmc_record_add_interval(source->count, pmc_at(run, pass, cpu), time,
					      sum.count, sum.status);
		sum = (struct pmc_value){ 0 };
	}
	return explain(err, error);
}

void pmc_software_end_pass(struct pmc_software *software, size_t pass)
{
	if (!software)
		return;
	g_ptr_array_set_size(software->ended, (int)MAX(software->ended->len, pass + 1));
	free_sources(software->ended->pdata[pass]);
	software->ended->pdata[pass] = g_array_copy(software->sources);
}

int pmc_software_add_run(struct pmc_software *software, int run, struct pmc_error *error)
{
	int err = 0;

	if (!software)
		return 0;
	for (guint pass = 0; pass < software->ended->len; pass++) {
		const GArray *sources = software->ended->pdata[pass];

		for_each_source(source, sources) {
			err = err   ?:
				      pmc_record_add(software->record, source->count,
						     pmc_at(run, (int)pass, source->cpu),
						     source->value, source->status);
			if (pmc_record_is_split(software->record) || software->record->regions->len)
				pmc_record_warn(
					software->record,
					"%s is not measured for regions or owners: the kernel gives only its total",
					source->count->event);
		}
	}
	g_ptr_array_set_size(software->ended, 0);
	return explain(err, error);
}
