// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /dev/pmcctl: copying requests in and out, and refusing the malformed before they do anything. */
#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "region/probe.h"
#include "region/user.h"
#include "session/beacon.h"
#include "session/device.h"
#include "session/sections.h"
#include "session/session.h"
#include "task/target.h"

#define MOST_REGIONS 65536
/* A read copies every region with interrupts off. */
#define MOST_UNPRIVILEGED_REGIONS 4096
#define MOST_UNPRIVILEGED_PARTS 4096U
#define MOST_PARTS 1048576
/* By default, those of all CPUs together. */
#define ALL_PARTS 65536U
#define LEAST_PARTS 2048U
#define MOST_TASKS 1048576
#define MOST_PATHS (1U << 16)
#define MOST_ROWS (1U << 24)
#define ALL_DETAILS (PMC_DETAIL_HISTOGRAM | PMC_DETAIL_TREE | PMC_DETAIL_CALLS | PMC_DETAIL_TIME)
#define MOST_CALLS 65536
#define MOST_BITMAP_BYTES 65536

/* These sizes are part of the interface, and so can never change. */
static_assert(sizeof(struct pmc_device_status) == 168);
static_assert(sizeof(struct pmc_open) == 120);
static_assert(sizeof(struct pmc_pass_request) == 88);
static_assert(sizeof(struct pmc_read) == 176);
static_assert(sizeof(struct pmc_note) == 24);
static_assert(sizeof(struct pmc_call) == 304);
static_assert(sizeof(struct pmc_program) == 304);
static_assert(sizeof(struct pmc_cpu_counts) == 144);
static_assert(sizeof(struct pmc_region_info) == 216);
static_assert(sizeof(struct pmc_region_counts) == 416);
static_assert(sizeof(struct pmc_inner_calls) == 24);
static_assert(sizeof(struct pmc_crowded) == 8);
static_assert(sizeof(struct pmc_rate) == 8);
static_assert(sizeof(struct pmc_invitation) == 8);
static_assert(sizeof(struct pmc_attachment) == 48);
static_assert(sizeof(struct pmc_probe_spec) == 144);
static_assert(sizeof(struct pmc_owner_counts) == 176);

#define is_zero(array) (!memchr_inv(array, 0, sizeof(array)))
#define clear_from(object, member)                                        \
	memset((void *)(object) + offsetof(typeof(*(object)), member), 0, \
	       sizeof(*(object)) - offsetof(typeof(*(object)), member))

/* Writes the request straight back, so that a read-only one fails before it has any effect. */
static int fetch(void *request, void __user *argument, size_t size)
{
	if (copy_from_user(request, argument, size) || copy_to_user(argument, request, size))
		return -EFAULT;
	return 0;
}

static int reply(void __user *argument, const void *request, size_t size, int error)
{
	return copy_to_user(argument, request, size) ? -EFAULT : error;
}

static int get_status(void __user *argument)
{
	struct pmc_device_status status = {
		.abi_version = PMC_ABI_VERSION,
		.abi_revision = PMC_ABI_REVISION,
		.cpu_limit = nr_cpu_ids,
		.version = PMC_VERSION,
	};

	pmc_session_status(&status);
	return reply(argument, &status, sizeof(status), 0);
}

static int fetch_cpus(struct pmc_open *open, struct cpumask *cpus)
{
	u8 *bitmap;
	int error = 0;

	if (!open->cpus_size) {
		cpumask_copy(cpus, cpu_possible_mask);
		return open->cpus ? -EINVAL : 0;
	}
	if (open->cpus_size > MOST_BITMAP_BYTES)
		return -EINVAL;
	bitmap = vmemdup_user(u64_to_user_ptr(open->cpus), open->cpus_size);
	if (IS_ERR(bitmap))
		return PTR_ERR(bitmap);
	for (u32 n = 0; !error && n < open->cpus_size * BITS_PER_BYTE; n++) {
		if (!(bitmap[n / BITS_PER_BYTE] & BIT(n % BITS_PER_BYTE)))
			continue;
		if (n < nr_cpu_ids && cpu_online(n)) {
			cpumask_set_cpu(n, cpus);
		} else {
			open->failure.cpu = n;
			error = pmc_fail(&open->failure, -ENXIO, PMC_REASON_CPU);
		}
	}
	kvfree(bitmap);
	return error ?: cpumask_empty(cpus) ? -EINVAL : 0;
}

static int check_privilege(struct pmc_failure *failure)
{
	return capable(CAP_SYS_ADMIN) ? 0 : pmc_fail(failure, -EPERM, PMC_REASON_PRIVILEGE);
}

static int open_with_results(struct pmc_client *client, const struct cpumask *cpus,
			     struct pmc_open *open, struct pmc_results *results)
{
	struct pmc_crowded crowded;
	int error;

	if (!pmc_results_reserve(results, sizeof(crowded)))
		return -ENOSPC;
	error = pmc_results_check_writable(results);
	if (!error)
		error = pmc_session_open(client, cpus, open, &crowded);
	return error ?: pmc_results_add(results, PMC_RESULT_CROWDED, &crowded, sizeof(crowded));
}

static int open_session(struct pmc_client *client, void __user *argument)
{
	struct pmc_results results;
	struct pmc_open open;
	cpumask_var_t cpus;
	int error;

	error = fetch(&open, argument, sizeof(open)) ?: pmc_results_begin(&results, open.results);
	if (error)
		return error;
	clear_from(&open, enabled);
	if (open.flags & ~PMC_OPEN_FORCE)
		return reply(argument, &open, sizeof(open), -EINVAL);
	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	error = pmc_options_fetch(open.options, NULL, NULL, &open.failure);
	if (!error)
		error = fetch_cpus(&open, cpus);
	if (!error && open.flags & PMC_OPEN_FORCE)
		error = check_privilege(&open.failure);
	if (!error)
		error = open_with_results(client, cpus, &open, &results);
	free_cpumask_var(cpus);
	return reply(argument, &open, sizeof(open), pmc_results_end(&results, error));
}

static bool take_rate(void *data, const void *content)
{
	const struct pmc_rate *rate = content;
	struct pmc_request *request = data;

	request->rate = rate->per_ns;
	return rate->per_ns >= PMC_RATE_USUAL && rate->per_ns <= PMC_RATE_FASTEST &&
	       is_power_of_2(rate->per_ns);
}

static bool take_details(void *data, const void *content)
{
	const struct pmc_details *details = content;
	struct pmc_request *request = data;

	request->details = *details;
	return !(details->flags & ~ALL_DETAILS) && details->max_paths <= MOST_PATHS &&
	       details->max_rows <= MOST_ROWS && !details->padding;
}

static bool take_targets(void *data, const void *content)
{
	const struct pmc_target_list *targets = content;
	struct pmc_request *request = data;

	if (!targets->count || targets->count > PMC_MAX_TARGETS || targets->padding)
		return false;
	request->nr_targets = targets->count;
	return !copy_from_user(request->targets, u64_to_user_ptr(targets->address),
			       targets->count * sizeof(*request->targets));
}

static bool take_parts(void *data, const void *content)
{
	const struct pmc_parts_wanted *parts = content;
	struct pmc_request *request = data;

	request->parts = *parts;
	return parts->by && parts->by <= PMC_BY_CGROUP && parts->max_parts <= MOST_PARTS;
}

static bool take_turns(void *data, const void *content)
{
	const struct pmc_turns *turns = content;
	struct pmc_request *request = data;

	request->turns = *turns;
	return turns->nr_programs == request->head.nr_programs && turns->nr_turns > 1 &&
	       turns->nr_turns <= PMC_MAX_PROGRAMS / turns->nr_programs;
}

static const struct pmc_option pass_options[] = {
	{ PMC_OPTION_TURNS, sizeof(struct pmc_turns), take_turns },
	{ PMC_OPTION_TARGETS, sizeof(struct pmc_target_list), take_targets },
	{ PMC_OPTION_PARTS, sizeof(struct pmc_parts_wanted), take_parts },
	{ PMC_OPTION_DETAILS, sizeof(struct pmc_details), take_details },
	{ PMC_OPTION_RATE, sizeof(struct pmc_rate), take_rate },
	{},
};

static bool head_is_well_formed(const struct pmc_pass_request *head)
{
	return !head->flags && head->target <= PMC_TARGET_CGROUP && head->pid <= INT_MAX &&
	       head->nr_programs && head->nr_programs <= PMC_MAX_CORE_TYPES &&
	       head->nr_probes <= PMC_MAX_PROBES && head->max_regions <= MOST_REGIONS &&
	       head->max_tasks <= MOST_TASKS && head->max_calls <= MOST_CALLS;
}

/* What depends on the CPU is checked on the CPU. */
static bool program_is_well_formed(const struct pmc_request *request, u32 n)
{
	u32 type = n % request->head.nr_programs;
	const struct pmc_program *program = &request->programs[n],
				 *first = &request->programs[type];

	for (u32 i = 0; i < type; i++)
		if (request->programs[i].core_type == program->core_type)
			return false;
	if (program->core_type != first->core_type ||
	    program->prefetch_disable != first->prefetch_disable ||
	    !program->nr_counters != !first->nr_counters)
		return false;
	if (request->details.flags & PMC_DETAIL_TIME && program->nr_counters == PMC_MAX_COUNTERS)
		return false;
	return program->nr_counters <= PMC_MAX_COUNTERS &&
	       !memchr_inv(program->counters + program->nr_counters, 0,
			   (PMC_MAX_COUNTERS - program->nr_counters) * sizeof(struct pmc_counter));
}

static int fetch_programs(struct pmc_request *request)
{
	u32 count = request->turns.nr_turns * request->head.nr_programs;
	struct pmc_program whole;

	if (request->turns.nr_turns > 1 && request->details.flags)
		return -EINVAL;
	if (copy_from_user(request->programs, u64_to_user_ptr(request->head.programs),
			   count * sizeof(*request->programs)))
		return -EFAULT;
	for (u32 i = 0; i < count; i++)
		if (!program_is_well_formed(request, i))
			return -EINVAL;
	for (u32 type = 0; type < request->head.nr_programs; type++)
		if (!pmc_request_merge(request, type, &whole))
			return -EINVAL;
	return 0;
}

/* Makes a list of one of a plain @pid. */
static bool targets_are_well_formed(struct pmc_request *request)
{
	const struct pmc_pass_request *head = &request->head;

	if (head->pid && (request->nr_targets || head->target > PMC_TARGET_EXEC))
		return false;
	if (head->pid)
		request->targets[request->nr_targets++] = head->pid;
	if (head->target == PMC_TARGET_EXEC || head->target == PMC_TARGET_CGROUP)
		return request->nr_targets == 1;
	return (head->target == PMC_TARGET_CPUS) == !request->nr_targets;
}

/* The counts of other users' tasks, one by one, are no more for everyone than tracing them is. */
static bool needs_privilege(const struct pmc_request *request)
{
	const struct pmc_pass_request *head = &request->head;

	for (u32 i = 0; i < head->nr_programs; i++)
		if (request->programs[i].prefetch_disable)
			return true;
	return head->max_regions > MOST_UNPRIVILEGED_REGIONS ||
	       request->parts.max_parts > MOST_UNPRIVILEGED_PARTS ||
	       head->target == PMC_TARGET_CGROUP ||
	       (head->target == PMC_TARGET_CPUS && request->parts.by > PMC_BY_TARGET);
}

static u32 default_parts(void)
{
	u32 share = clamp(ALL_PARTS / num_online_cpus(), LEAST_PARTS, ALL_PARTS / 2);

	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN))
		return share;
	return min(share, MOST_UNPRIVILEGED_PARTS);
}

static int fetch_pass(struct pmc_request *request)
{
	struct pmc_pass_request *head = &request->head;
	int error;

	if (!head_is_well_formed(head))
		return -EINVAL;
	request->turns = (struct pmc_turns){ 1, head->nr_programs };
	error = pmc_options_fetch(head->options, pass_options, request, &head->failure);
	if (error)
		return error;
	if (!targets_are_well_formed(request))
		return -EINVAL;
	error = fetch_programs(request);
	if (error)
		return error;
	for (u32 i = 0; i < head->nr_probes; i++)
		if (copy_from_user(request->probes[i].name,
				   u64_to_user_ptr(head->probes) + i * PMC_NAME_SIZE,
				   PMC_NAME_SIZE))
			return -EFAULT;
	error = pmc_probes_permit(request->probes, head->nr_probes, &head->failure);
	if (!error && needs_privilege(request))
		error = check_privilege(&head->failure);
	if (request->parts.by > PMC_BY_TARGET && !request->parts.max_parts)
		request->parts.max_parts = default_parts();
	return error ?: pmc_target_find(request);
}

static int attach_probes(struct pmc_client *client, void __user *argument)
{
	struct pmc_attachment attachment;
	struct pmc_probe_spec *specs;
	int error = fetch(&attachment, argument, sizeof(attachment));

	if (error)
		return error;
	clear_from(&attachment, done);
	if (!attachment.nr_probes || attachment.nr_probes > PMC_MAX_ATTACHED ||
	    attachment.max_calls > MOST_CALLS)
		return -EINVAL;
	specs = vmemdup_user(u64_to_user_ptr(attachment.probes),
			     attachment.nr_probes * sizeof(*specs));
	if (IS_ERR(specs))
		return PTR_ERR(specs);
	error = pmc_probes_permit(specs, attachment.nr_probes, &attachment.failure) ?:
			pmc_session_attach(client, &attachment, specs);
	kvfree(specs);
	return reply(argument, &attachment, sizeof(attachment), error);
}

static int start_pass(struct pmc_client *client, void __user *argument)
{
	struct pmc_request *request = pmc_alloc(sizeof(*request));
	struct pmc_results results;
	int error;

	if (!request)
		return -ENOMEM;
	error = fetch(&request->head, argument, sizeof(request->head));
	if (!error)
		error = pmc_results_begin(&results, request->head.results);
	if (!error) {
		clear_from(&request->head, failure);
		error = fetch_pass(request) ?: pmc_session_pass(client, request);
		error = pmc_results_end(&results, error);
		error = reply(argument, &request->head, sizeof(request->head), error);
	}
	pmc_target_put(request);
	kvfree(request);
	return error;
}

static int read_into(struct pmc_client *client, struct pmc_readout *readout, void __user *argument)
{
	struct pmc_failure ignored;
	struct pmc_read read;
	int error = fetch(&read, argument, sizeof(read));

	if (!error)
		error = pmc_results_begin(&readout->results, read.results);
	if (error)
		return error;
	if (read.flags & ~(PMC_READ_RESET | PMC_READ_UNITS | PMC_READ_DETAILS) || read.padding)
		return -EINVAL;
	clear_from(&read, session);
	error = pmc_options_fetch(read.options, NULL, NULL, &ignored);
	if (!error && read.flags & PMC_READ_RESET)
		error = pmc_readout_check_room(readout, &read);
	if (!error)
		error = pmc_session_read(client, &read, readout);
	if (!error)
		error = pmc_readout_deliver(readout, &read);
	return reply(argument, &read, sizeof(read), pmc_results_end(&readout->results, error));
}

static int read_session(struct pmc_client *client, void __user *argument)
{
	struct pmc_readout *readout = kzalloc(sizeof(*readout), GFP_KERNEL);
	int error;

	if (!readout)
		return -ENOMEM;
	error = read_into(client, readout, argument);
	pmc_readout_free(readout);
	kfree(readout);
	return error;
}

static int stop_session(struct pmc_client *client, void __user *argument)
{
	u64 id;

	return copy_from_user(&id, argument, sizeof(id)) ? -EFAULT : pmc_session_stop(client, id);
}

static int fetch_note(struct pmc_note *note, void __user *argument)
{
	if (copy_from_user(note, argument, sizeof(*note)))
		return -EFAULT;
	return note->padding || note->size > PMC_MAX_NOTE ? -EINVAL : 0;
}

static int detach_session(struct pmc_client *client, void __user *argument)
{
	struct pmc_note note;
	int error = fetch_note(&note, argument);
	void *bytes;

	if (error)
		return error;
	bytes = vmemdup_user(u64_to_user_ptr(note.address), note.size);
	if (IS_ERR(bytes))
		return PTR_ERR(bytes);
	error = pmc_session_detach(client, note.id, bytes, note.size);
	if (error)
		kvfree(bytes);
	return error;
}

static int get_note(void __user *argument)
{
	struct pmc_note note;
	int error = fetch_note(&note, argument);
	void *bytes;

	if (error)
		return error;
	bytes = pmc_alloc(note.size);
	if (!bytes)
		return -ENOMEM;
	error = pmc_session_copy_note(note.id, bytes, note.size);
	if (!error)
		error = reply(u64_to_user_ptr(note.address), bytes, note.size, 0);
	kvfree(bytes);
	return error;
}

static int make_handle(struct pmc_client *client, unsigned long argument)
{
	u64 id;

	if (argument)
		return -EINVAL;
	return pmc_session_expect_user_regions(client, &id) ?: pmc_user_handle(id);
}

static struct pid *get_process(u32 number)
{
	struct task_struct *task;
	struct pid *process;

	rcu_read_lock();
	task = pid_task(find_vpid(number), PIDTYPE_PID);
	process = task ? get_pid(task_tgid(task)) : NULL;
	rcu_read_unlock();
	return process;
}

/* A process that is gone is no failure here: the pass that is to count it will say so. */
static int invite(struct pmc_client *client, void __user *argument)
{
	struct pmc_invitation invitation;
	struct pid *process;
	bool all;
	int error;
	u64 id;

	if (copy_from_user(&invitation, argument, sizeof(invitation)))
		return -EFAULT;
	all = invitation.flags & PMC_INVITE_ALL;
	if (invitation.flags & ~PMC_INVITE_ALL || invitation.pid > INT_MAX ||
	    (all && invitation.pid))
		return -EINVAL;
	process = invitation.pid ? get_process(invitation.pid) : NULL;
	error = pmc_session_invite(client, all, process, &id);
	/* Regions are then set up before the pass counts, and not by a program's first call. */
	if (!error && (all || process) && pmc_beacons_light(process, id))
		error = pmc_session_expect_user_regions(client, &id);
	put_pid(process);
	return error;
}

static int join(unsigned long argument)
{
	u64 id;

	if (argument == PMC_JOIN_ASK)
		return pmc_session_wants_caller() ? 0 : -ENOENT;
	if (argument)
		return -EINVAL;
	return pmc_session_join(&id) ?: pmc_user_handle(id);
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	struct pmc_client *client = file->private_data;
	void __user *argument = (void __user *)address;

	if (command != PMC_IOCTL_STATUS && !(file->f_mode & FMODE_WRITE))
		return -EBADF;
	switch (command) {
	case PMC_IOCTL_STATUS:
		return get_status(argument);
	case PMC_IOCTL_OPEN:
		return open_session(client, argument);
	case PMC_IOCTL_PASS:
		return start_pass(client, argument);
	case PMC_IOCTL_ATTACH:
		return attach_probes(client, argument);
	case PMC_IOCTL_READ:
		return read_session(client, argument);
	case PMC_IOCTL_STOP:
		return stop_session(client, argument);
	case PMC_IOCTL_DETACH:
		return detach_session(client, argument);
	case PMC_IOCTL_NOTE:
		return get_note(argument);
	case PMC_IOCTL_HANDLE:
		return make_handle(client, address);
	case PMC_IOCTL_INVITE:
		return invite(client, argument);
	case PMC_IOCTL_JOIN:
		return join(address);
	default:
		return -ENOTTY;
	}
}

static int device_open(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc(sizeof(struct pmc_client), GFP_KERNEL);
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int device_release(struct inode *inode, struct file *file)
{
	struct pmc_client *client = file->private_data;

	/* A program that only asked need not wait for the lock. */
	if (client->session)
		pmc_session_close(client);
	kfree(file->private_data);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

struct miscdevice pmc_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pmcctl",
	.fops = &device_operations,
	.mode = 0600,
};
