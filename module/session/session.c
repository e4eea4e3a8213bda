// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The one session that holds the PMU, and the results that stay after it. */
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pid.h>
#include <linux/slab.h>

#include "region/kernel.h"
#include "region/probe.h"
#include "region/user.h"
#include "session/arming.h"
#include "session/claim.h"
#include "session/lifecycle.h"
#include "session/session.h"
#include "task/target.h"

struct pmc_session {
	struct pmc_session_info info; /* but for the user and process, which depend on who asks */
	kuid_t user;
	struct pid *process;
	struct pmc_claim claim;
	struct pmc_pass_state *pass;
	bool has_user_regions;
	bool invites_all;
	struct pid *invited; /* or NULL */
	void *note;
};

/* A session belongs to its client until it is detached, and then to whichever of these it is. */
static struct pmc_session *live, *stopped;
static u64 last_id;
/* The live one has had an INVITE. Read without the lock, by every program that starts. */
static bool inviting;

static void describe(const struct pmc_session *session, struct pmc_session_info *info)
{
	if (!session)
		return;
	*info = session->info;
	info->uid = from_kuid_munged(current_user_ns(), session->user);
	info->pid = pid_vnr(session->process);
}

void pmc_session_status(struct pmc_device_status *status)
{
	mutex_lock(&pmc_session_lock);
	describe(live, &status->live);
	describe(stopped, &status->stopped);
	mutex_unlock(&pmc_session_lock);
}

static void end(struct pmc_session *session)
{
	if (session != live)
		return;
	WRITE_ONCE(inviting, false);
	pmc_user_set_session(0);
	pmc_pass_stop(session->pass);
	pmc_claim_release(&session->claim);
	pmc_probes_detach(false);
	session->info.flags &= ~PMC_SESSION_LIVE;
	live = NULL;
}

static void destroy(struct pmc_session *session)
{
	if (!session)
		return;
	end(session);
	pmc_pass_destroy(session->pass);
	pmc_watchdog_close(&session->claim.watchdog);
	free_cpumask_var(session->claim.cpus);
	free_cpumask_var(session->claim.dirty);
	put_pid(session->invited);
	put_pid(session->process);
	kvfree(session->note);
	kfree(session);
}

static struct pmc_session *create(const struct cpumask *cpus, bool force)
{
	struct pmc_session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return NULL;
	if (!zalloc_cpumask_var(&session->claim.cpus, GFP_KERNEL) ||
	    !zalloc_cpumask_var(&session->claim.dirty, GFP_KERNEL)) {
		free_cpumask_var(session->claim.cpus);
		kfree(session);
		return NULL;
	}
	cpumask_copy(session->claim.cpus, cpus);
	session->claim.force = force;
	pmc_watchdog_open(&session->claim.watchdog);
	session->user = current_euid();
	session->process = get_pid(task_tgid(current));
	get_task_comm(session->info.comm, current);
	return session;
}

static void publish(struct pmc_session *session)
{
	session->info.started_ns = ktime_get_real_ns();
	/* From the clock, so that an id is not reused after the module is reloaded. */
	last_id = max(last_id + 1, ktime_get_boottime_ns());
	session->info.id = last_id;
	session->info.flags = PMC_SESSION_LIVE;
	if (session->claim.paused_watchdog)
		session->info.flags |= PMC_SESSION_WATCHDOG_PAUSED;
	if (!session->claim.excludes_perf)
		session->info.flags |= PMC_SESSION_PERF_NOT_EXCLUDED;
	live = session;
	pmc_user_set_session(session->info.id);
}

int pmc_session_open(struct pmc_client *client, const struct cpumask *cpus, struct pmc_open *open,
		     struct pmc_crowded *crowded)
{
	struct pmc_session *session = create(cpus, open->flags & PMC_OPEN_FORCE);
	int error;

	if (!session)
		return -ENOMEM;
	mutex_lock(&pmc_session_lock);
	if (live)
		error = pmc_fail(&open->failure, -EBUSY, PMC_REASON_SESSION);
	else if (pmc_suspended)
		error = pmc_fail(&open->failure, -EBUSY, PMC_REASON_SUSPENDING);
	else
		error = pmc_claim_take(&session->claim, &open->failure);
	if (!error) {
		publish(session);
		open->enabled = session->claim.enabled;
		open->dead = session->claim.dead;
		crowded->counters = session->claim.dead & ~session->claim.dead_alone;
		swap(session, client->session);
	}
	describe(live, &open->session);
	destroy(session);
	mutex_unlock(&pmc_session_lock);
	return error;
}

static int check_live(const struct pmc_client *client)
{
	if (!client->session)
		return -ENOENT;
	return client->session == live ? 0 : -ESHUTDOWN;
}

static int replace_pass(struct pmc_session *session, struct pmc_request *request)
{
	struct pmc_pass_state *pass;
	int error;

	if (pmc_suspended)
		return pmc_fail(&request->head.failure, -EBUSY, PMC_REASON_SUSPENDING);
	pmc_pass_destroy(session->pass);
	session->pass = NULL;
	error = pmc_probes_for_pass(request);
	if (error)
		return error;
	request->session_id = session->info.id;
	request->cpus = session->claim.cpus;
	request->width = session->claim.width;
	request->force = session->claim.force;
	request->has_user_regions = session->has_user_regions;
	request->allows_rdpmc = inviting;
	request->dirty = session->claim.dirty;
	pass = pmc_pass_start(request);
	if (IS_ERR(pass))
		pmc_probes_detach(true);
	else
		session->pass = pass;
	return PTR_ERR_OR_ZERO(pass);
}

int pmc_session_attach(struct pmc_client *client, struct pmc_attachment *attachment,
		       const struct pmc_probe_spec *specs)
{
	int error;

	mutex_lock(&pmc_session_lock);
	error = check_live(client);
	if (!error)
		error = live->pass ? -EBUSY : pmc_probes_attach(attachment, specs);
	mutex_unlock(&pmc_session_lock);
	return error;
}

int pmc_session_pass(struct pmc_client *client, struct pmc_request *request)
{
	int error;

	mutex_lock(&pmc_session_lock);
	error = check_live(client) ?: replace_pass(live, request);
	mutex_unlock(&pmc_session_lock);
	return error;
}

static struct pmc_session *find_detached(u64 id)
{
	if (live && live->info.id == id && live->info.flags & PMC_SESSION_DETACHED)
		return live;
	return stopped && stopped->info.id == id ? stopped : NULL;
}

static bool may_change(const struct pmc_client *client, const struct pmc_session *session)
{
	return session == client->session || uid_eq(session->user, current_euid()) ||
	       capable(CAP_SYS_ADMIN);
}

/* What takes a privilege to count is not for everyone to read. */
static bool is_private(const struct pmc_pass_state *pass)
{
	return pmc_pass_has_owners(pass) || pass->target == PMC_TARGET_CGROUP;
}

int pmc_session_read(struct pmc_client *client, struct pmc_read *read, struct pmc_readout *readout)
{
	struct pmc_session *session;
	int error;

	mutex_lock(&pmc_session_lock);
	session = client->session;
	if (!session || session->info.id != read->id)
		session = find_detached(read->id);
	if (!session)
		error = -ENOENT;
	else if (!session->pass)
		error = -ENODATA;
	else if ((read->flags & PMC_READ_RESET || is_private(session->pass)) &&
		 !may_change(client, session))
		error = -EPERM;
	else
		error = pmc_readout_take(readout, session->pass, read);
	describe(session, &read->session);
	mutex_unlock(&pmc_session_lock);
	return error;
}

static void stop(struct pmc_client *client, struct pmc_session *session)
{
	end(session);
	if (session->info.flags & PMC_SESSION_DETACHED) {
		stopped = session;
		/* Not the last reference: the client's file holds one. */
		module_put(THIS_MODULE);
	} else if (session != client->session) {
		session->info.flags |= PMC_SESSION_INTERRUPTED;
	}
}

int pmc_session_stop(struct pmc_client *client, u64 id)
{
	int error = 0;

	mutex_lock(&pmc_session_lock);
	if (!live || live->info.id != id)
		error = -ENOENT;
	else if (!may_change(client, live))
		error = -EPERM;
	else
		stop(client, live);
	mutex_unlock(&pmc_session_lock);
	return error;
}

/* On success the session owns @note. */
int pmc_session_detach(struct pmc_client *client, u64 id, void *note, u32 size)
{
	int error;

	mutex_lock(&pmc_session_lock);
	error = check_live(client);
	if (!error && live->info.id != id)
		error = -ENOENT;
	if (!error) {
		live->note = note;
		live->info.note_size = size;
		live->info.flags |= PMC_SESSION_DETACHED;
		client->session = NULL;
		__module_get(THIS_MODULE);
		destroy(stopped);
		stopped = NULL;
	}
	mutex_unlock(&pmc_session_lock);
	return error;
}

int pmc_session_copy_note(u64 id, void *note, u32 size)
{
	struct pmc_session *session;
	int error = 0;

	mutex_lock(&pmc_session_lock);
	session = find_detached(id);
	if (!session)
		error = -ENOENT;
	else if (size != session->info.note_size)
		error = -EINVAL;
	else
		memcpy(note, session->note, size);
	mutex_unlock(&pmc_session_lock);
	return error;
}

static int expect_user_regions(u64 *id)
{
	int error = live->pass ? pmc_pass_add_regions(live->pass) : 0;

	if (!error) {
		live->has_user_regions = true;
		*id = live->info.id;
	}
	return error;
}

int pmc_session_expect_user_regions(struct pmc_client *client, u64 *id)
{
	int error;

	mutex_lock(&pmc_session_lock);
	error = check_live(client) ?: expect_user_regions(id);
	mutex_unlock(&pmc_session_lock);
	return error;
}

/* @process is a thread group, or NULL. */
int pmc_session_invite(struct pmc_client *client, bool all, struct pid *process, u64 *id)
{
	int error;

	mutex_lock(&pmc_session_lock);
	error = check_live(client);
	if (!error && live->pass)
		error = -EBUSY;
	if (!error) {
		live->invites_all |= all;
		live->invited = live->invited ?: get_pid(process);
		WRITE_ONCE(inviting, true);
		*id = live->info.id;
	}
	mutex_unlock(&pmc_session_lock);
	return error;
}

static bool may_join(const struct pmc_session *session)
{
	if (session->pass->target != PMC_TARGET_CPUS)
		return pmc_target_has_process(session->pass);
	return session->invites_all || session->invited == task_tgid(current);
}

/* With no session, a program that starts need not wait for the lock. */
bool pmc_session_wants_caller(void)
{
	bool wanted;

	if (!READ_ONCE(inviting))
		return false;
	mutex_lock(&pmc_session_lock);
	wanted = inviting && (!live->pass || may_join(live));
	mutex_unlock(&pmc_session_lock);
	return wanted;
}

int pmc_session_join(u64 *id)
{
	int error;

	mutex_lock(&pmc_session_lock);
	if (!inviting)
		error = -ENOENT;
	else if (!live->pass)
		error = -EAGAIN;
	else
		error = may_join(live) ? expect_user_regions(id) : -EPERM;
	mutex_unlock(&pmc_session_lock);
	return error;
}

/* Runs before the new module's own code does, so that its first region counts. */
int pmc_session_module_coming(void)
{
	int error = 0;

	/* Most modules have no regions, and their loading need not wait for us. */
	if (!pmc_modules_have_regions())
		return 0;
	mutex_lock(&pmc_session_lock);
	if (live && live->pass)
		error = pmc_pass_add_regions(live->pass);
	mutex_unlock(&pmc_session_lock);
	return error;
}

void pmc_session_module_going(struct module *module)
{
	if (!pmc_probes_are_attached())
		return;
	mutex_lock(&pmc_session_lock);
	pmc_probes_module_going(module);
	mutex_unlock(&pmc_session_lock);
}

void pmc_session_close(struct pmc_client *client)
{
	mutex_lock(&pmc_session_lock);
	destroy(client->session);
	mutex_unlock(&pmc_session_lock);
}

void pmc_sessions_exit(void)
{
	mutex_lock(&pmc_session_lock);
	destroy(stopped);
	mutex_unlock(&pmc_session_lock);
}
