// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Regions in user programs: the file that a measured program gets, and calls through it. Its marks live in its own
 * memory, so it can spoil the statistics of user regions, and nothing else.
 */
#include <linux/anon_inodes.h>
#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "pass/cpu.h"
#include "region/area.h"
#include "pass/pool.h"
#include "region/region.h"
#include "region/user.h"

static_assert(sizeof(struct pmc_mark) == sizeof_field(struct pmc_call, mark));

#define MARK_HEAD_WORDS (offsetof(struct pmc_start, values) / sizeof(u64))
/* No counter is ever there. */
#define UNITS_WORD (PMC_MARK_WORDS - 1)

struct user_call {
	struct pmc_region region; /* its ticket is 0 between passes */
	u64 first_ticket;
	u64 session_id;
	u32 flags;
	u32 words; /* of the mark that are in use */
};

/* Of the session whose files are answered, or 0. */
static u64 live_id;

void pmc_user_set_session(u64 session_id)
{
	WRITE_ONCE(live_id, session_id);
}

static bool is_user_ticket(const struct pmc_pool *pool, u64 ticket)
{
	u64 slot = ticket - pool->first_ticket;

	if (slot >= pool->nr_slots)
		return slot == pool->nr_slots;
	return READ_ONCE(pool->slots[slot].for_programs);
}

/* Checks the call's ticket against the running pass or, given a @name, gets it a new one. */
static __always_inline bool check_ticket(struct user_call *call, const char *name)
{
	u32 empty_kind = call->flags & PMC_CALL_OUTER ? PMC_REGION_OUTER_OF_USER : PMC_REGION_USER;
	struct pmc_pass_state *pass;
	bool good = true;

	rcu_read_lock_sched();
	pass = rcu_dereference_sched(pmc_region_pass);
	if (unlikely(!pass || pass->session_id != call->session_id)) {
		call->region.ticket = 0;
		call->words = MARK_HEAD_WORDS;
	} else {
		call->words = MARK_HEAD_WORDS + pass->layout.nr_positions;
		call->first_ticket = pass->pool->first_ticket;
		if (!name)
			good = is_user_ticket(pass->pool, call->region.ticket);
		else if (call->flags & PMC_CALL_EMPTY)
			call->region.ticket =
				pmc_pool_next_empty(pass->pool, empty_kind, call->region.ticket);
		else
			call->region.ticket =
				pmc_pool_claim(pass->pool, PMC_REGION_USER, "user", name);
	}
	rcu_read_unlock_sched();
	return good;
}

static noinline int look_up(struct user_call *call, struct pmc_call __user *argument)
{
	char name[PMC_NAME_SIZE] = "";
	u64 address;
	long length;

	if (call->flags == PMC_CALL_OUTER)
		return -EINVAL;
	if (!call->flags) {
		if (get_user(address, &argument->name))
			return -EFAULT;
		length = strncpy_from_user(name, u64_to_user_ptr(address), sizeof(name));
		if (length < 0)
			return length;
		if (!length || length == sizeof(name))
			return -EINVAL;
	}
	check_ticket(call, name);
	return put_user(call->region.ticket, &argument->ticket);
}

/* Word by word, as a string move starts slowly and this is inside the region. */
static __always_inline long begin(struct user_call *call, struct pmc_call __user *argument)
{
	struct pmc_start start = {};
	const u64 *words = (const u64 *)&start;
	unsigned int count = call->words;

	if (call->region.ticket) {
		preempt_disable();
		start.ended[PMC_REGION_USER] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_USER]);
		start.key = call->region.ticket - call->first_ticket;
		start.user_mark = (uintptr_t)argument;
		pmc_call_begin(&pmc_region_in_mark, &start);
		preempt_enable();
	}
	if (!user_access_begin(argument, sizeof(*argument)))
		return -EFAULT;
	for (unsigned int i = 0; i < count; i++)
		unsafe_put_user(words[i], &argument->mark[i], fault);
	user_access_end();
	return 0;
fault:
	user_access_end();
	return -EFAULT;
}

static __always_inline long end(struct user_call *call, struct pmc_call __user *argument,
				bool same_pass, bool has_units)
{
	struct pmc_start start = {};
	u64 *words = (u64 *)&start, units = 0;
	unsigned int count = call->words;

	if (!user_access_begin(argument, sizeof(*argument)))
		return -EFAULT;
	for (unsigned int i = 0; i < count; i++)
		unsafe_get_user(words[i], &argument->mark[i], fault);
	if (has_units)
		unsafe_get_user(units, &argument->mark[UNITS_WORD], fault);
	unsafe_put_user(0, &argument->mark[0], fault);
	user_access_end();

	if (!same_pass)
		start.token = 0;
	if (call->region.ticket) {
		start.user_mark = (uintptr_t)argument;
		if (has_units)
			pmc_call_end_units(&call->region, &start, units);
		else
			pmc_region_end_v1(&call->region, (struct pmc_mark *)&start);
		this_cpu_inc(pmc_cpu.ended[PMC_REGION_USER]);
	}
	return 0;
fault:
	user_access_end();
	return -EFAULT;
}

static long handle_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	struct user_call call = { .session_id = (uintptr_t)file->private_data };
	struct pmc_call __user *argument = (void __user *)address;
	bool same_pass, has_units;
	u32 padding;

	if (command != PMC_IOCTL_BEGIN && command != PMC_IOCTL_END && command != PMC_IOCTL_MAP)
		return -ENOTTY;
	if (READ_ONCE(live_id) != call.session_id)
		return -ESHUTDOWN;
	if (command == PMC_IOCTL_MAP)
		return pmc_rdpmc_map(call.session_id, (void __user *)address);
	if (!user_access_begin(argument, sizeof(*argument)))
		return -EFAULT;
	unsafe_get_user(call.region.ticket, &argument->ticket, fault);
	unsafe_get_user(call.flags, &argument->flags, fault);
	unsafe_get_user(padding, &argument->padding, fault);
	user_access_end();
	has_units = command == PMC_IOCTL_END && call.flags & PMC_CALL_UNITS;
	if (has_units)
		call.flags &= ~PMC_CALL_UNITS;
	if (call.flags & ~(PMC_CALL_EMPTY | PMC_CALL_OUTER) || padding)
		return -EINVAL;

	same_pass = check_ticket(&call, NULL);
	/* Each empty call gets a region of its own, but only its begin may do more for that. */
	if (unlikely(!same_pass || (command == PMC_IOCTL_BEGIN && call.flags))) {
		int error = look_up(&call, argument);

		if (error)
			return error;
	}
	return command == PMC_IOCTL_BEGIN ? begin(&call, argument) :
					    end(&call, argument, same_pass, has_units);
fault:
	user_access_end();
	return -EFAULT;
}

static const struct file_operations handle_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = handle_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* Returns a new file descriptor. The file holds a number, and no reference to the session. */
int pmc_user_handle(u64 session_id)
{
	return anon_inode_getfd("[pmcctl]", &handle_operations, (void *)(uintptr_t)session_id,
				O_RDONLY | O_CLOEXEC);
}
