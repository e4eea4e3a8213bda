// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The glue to QEMU's translator: watch the guest's instructions, and run a few in its place. */
#include <stdlib.h>
#include <string.h>

#include <qemu-plugin.h>

#include "vpmu.h"

#define CR4_PCE BIT(8)
#define MSR_APIC_BASE 0x1b
#define MSR_X2APIC_RESERVED 0x800
#define BY_BRANCH 2 /* beside the ring, in the argument of on_memory() */
#define PAGE_MASK 0xfffULL

/* The general registers come first, numbered as instructions encode them. */
enum {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RIP = 16,
	CR4,
	REGISTERS,
	NO_REGISTER
};

static const char *const register_names[REGISTERS] = {
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8",
	"r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rip", "cr4",
};

static struct vcpu {
	struct qemu_plugin_register *registers[REGISTERS];
	GByteArray *buffer;
	uint64_t last_access[2], last_line[2]; /* of a load and of a store */
	uint64_t saved[RDX + 1];
	bool faulting;
} __attribute__((aligned(64))) vcpus[MAX_CPUS];

struct score {
	uint64_t instructions[RINGS], branches[RINGS][BRANCH_KINDS];
	char keep_cpus_apart[64];
};

static struct qemu_plugin_scoreboard *scores;

/* A memory operand, packed into a callback's argument. */
union operand {
	struct {
		int32_t displacement;
		uint32_t base : 5, index : 5, scale : 2;
		uint32_t end : 13; /* of the instruction, from the start of its page */
	};
	void *packed;
};

uint64_t pmc_instructions(const struct cpu *cpu, enum ring ring)
{
	struct score *score = qemu_plugin_scoreboard_find(scores, cpu - pmc_machine.cpus);

	return score->instructions[ring];
}

const uint64_t *pmc_branches(const struct cpu *cpu, enum ring ring)
{
	struct score *score = qemu_plugin_scoreboard_find(scores, cpu - pmc_machine.cpus);

	return score->branches[ring];
}

static uint64_t get(unsigned int n, int reg)
{
	GByteArray *buffer = g_byte_array_set_size(vcpus[n].buffer, 0);
	uint64_t value = 0;

	qemu_plugin_read_register(vcpus[n].registers[reg], buffer);
	memcpy(&value, buffer->data, MIN(buffer->len, sizeof(value)));
	return value;
}

static void put(unsigned int n, int reg, uint64_t value)
{
	GByteArray *buffer = g_byte_array_set_size(vcpus[n].buffer, sizeof(value));

	memcpy(buffer->data, &value, sizeof(value));
	qemu_plugin_write_register(vcpus[n].registers[reg], buffer);
}

/*
 * Leave the block without running its current, two-byte instruction. QEMU keeps rip and the flags
 * lazily inside a block, and rebuilds them from @caller, an address in the translated code.
 */
static void skip(unsigned int n, void *caller)
{
	if (!cpu_restore_state(qemu_get_cpu(n), (uintptr_t)caller))
		abort();
	qemu_plugin_set_pc(get(n, RIP) + 2);
}

static void return_pair(unsigned int n, uint64_t value, void *caller)
{
	put(n, RAX, (uint32_t)value);
	put(n, RDX, value >> 32);
	skip(n, caller);
}

/* A plugin cannot raise #GP, so let the instruction run on an MSR where QEMU does. */
static void borrow_fault(unsigned int n, uint32_t msr)
{
	for (int reg = RAX; reg <= RDX; reg++)
		vcpus[n].saved[reg] = get(n, reg);
	vcpus[n].faulting = true;
	put(n, RCX, msr);
	put(n, RAX, 0xff);
	put(n, RDX, 0);
}

static void on_exception(unsigned int n, enum qemu_plugin_discon_type type, uint64_t from,
			 uint64_t to, void *unused)
{
	for (int reg = RAX; vcpus[n].faulting && reg <= RDX; reg++)
		put(n, reg, vcpus[n].saved[reg]);
	vcpus[n].faulting = false;
}

static void on_rdmsr(unsigned int n, void *ring)
{
	uint64_t value;
	enum outcome outcome = pmc_pmu_rdmsr(&pmc_machine.cpus[n], get(n, RCX), &value);

	if (outcome == DONE)
		return_pair(n, value, __builtin_return_address(0));
	if (outcome == GENERAL_PROTECTION)
		borrow_fault(n, MSR_X2APIC_RESERVED);
}

static void on_wrmsr(unsigned int n, void *ring)
{
	uint64_t value = get(n, RDX) << 32 | (uint32_t)get(n, RAX);
	enum outcome outcome = pmc_pmu_wrmsr(&pmc_machine.cpus[n], get(n, RCX), value);

	if (outcome == DONE)
		skip(n, __builtin_return_address(0));
	if (outcome == GENERAL_PROTECTION)
		borrow_fault(n, MSR_APIC_BASE);
}

/* Left to QEMU, a forbidden rdpmc raises #GP, and one of a missing counter #UD. */
static void on_rdpmc(unsigned int n, void *ring)
{
	uint64_t value;

	if (ring && !(get(n, CR4) & CR4_PCE))
		return;
	if (pmc_pmu_rdpmc(&pmc_machine.cpus[n], GPOINTER_TO_INT(ring), get(n, RCX), &value) == DONE)
		return_pair(n, value, __builtin_return_address(0));
}

static void on_cpuid(unsigned int n, void *ring)
{
	uint32_t out[4];

	if (pmc_cpuid(&pmc_machine.cpus[n], get(n, RAX), get(n, RCX), get(n, CR4), out) != DONE)
		return;
	put(n, RAX, out[0]);
	put(n, RBX, out[1]);
	put(n, RCX, out[2]);
	put(n, RDX, out[3]);
	skip(n, __builtin_return_address(0));
}

static void on_clflush(unsigned int n, void *packed)
{
	union operand operand = { .packed = packed };
	uint64_t address = operand.displacement, physical;

	/* Blocks are shared between virtual addresses, and only rip's page is up to date. */
	if (operand.base == RIP)
		address += (get(n, RIP) & ~PAGE_MASK) + operand.end;
	else if (operand.base != NO_REGISTER)
		address += get(n, operand.base);
	if (operand.index != NO_REGISTER)
		address += get(n, operand.index) << operand.scale;
	if (qemu_plugin_translate_vaddr(address, &physical))
		pmc_cache_flush(physical >> LINE_SHIFT);
}

static void touch(unsigned int n, qemu_plugin_meminfo_t info, uint64_t address,
		  struct access *access)
{
	struct qemu_plugin_hwaddr *where = qemu_plugin_get_hwaddr(info, address);

	if (!where || qemu_plugin_hwaddr_is_io(where))
		return;
	access->virtual_line = address >> LINE_SHIFT;
	access->line = qemu_plugin_hwaddr_phys_addr(where) >> LINE_SHIFT;
	vcpus[n].last_line[access->store] = access->virtual_line;
	pmc_cache_access(&pmc_machine.cpus[n], access);
}

/* Vector and string instructions call this many times, and still are one load or one store. */
static void on_memory(unsigned int n, qemu_plugin_meminfo_t info, uint64_t address, void *kind)
{
	struct score *score = qemu_plugin_scoreboard_find(scores, n);
	struct vcpu *vcpu = &vcpus[n];
	struct access access = {
		.now = score->instructions[KERNEL] + score->instructions[USER],
		.ring = GPOINTER_TO_INT(kind) & USER,
		.store = qemu_plugin_mem_is_store(info),
	};
	uint64_t end;

	access.first = vcpu->last_access[access.store] != access.now;
	vcpu->last_access[access.store] = access.now;
	pmc_machine.cpus[n].signals[access.ring][LOAD + access.store] += access.first;
	if (!__atomic_load_n(&pmc_machine.watching, __ATOMIC_RELAXED))
		return;

	access.by_branch = GPOINTER_TO_INT(kind) & BY_BRANCH;
	if (access.first || vcpu->last_line[access.store] != address >> LINE_SHIFT)
		touch(n, info, address, &access);
	end = address + BIT(qemu_plugin_mem_size_shift(info)) - 1;
	access.first = false;
	if ((end ^ address) >> LINE_SHIFT)
		touch(n, info, end, &access);
}

/* Apart from on_memory(), so that Intel's models do not pay for it. */
static void on_amd_memory(unsigned int n, qemu_plugin_meminfo_t info, uint64_t address, void *kind)
{
	uint64_t *signals = pmc_machine.cpus[n].signals[GPOINTER_TO_INT(kind) & USER];
	const struct vcpu *vcpu = &vcpus[n];
	bool loaded = vcpu->last_line[0] == address >> LINE_SHIFT;
	uint64_t stores = signals[STORE];

	on_memory(n, info, address, kind);
	if (loaded && signals[STORE] != stores && vcpu->last_access[0] == vcpu->last_access[1])
		signals[LOAD_AND_STORE]++;
}

/* QEMU runs clflush as a no-op with no access, so its address has to be decoded here. */
static bool decode_clflush(const uint8_t *code, uint64_t end, union operand *operand)
{
	uint8_t rex = 0, mod, base;

	while (*code == 0x66 || *code == 0x3e)
		code++;
	if (*code >> 4 == 4)
		rex = *code++;
	mod = code[2] >> 6;
	base = code[2] & 7;
	if (code[0] != 0x0f || code[1] != 0xae || (code[2] >> 3 & 7) != 7 || mod == 3)
		return false;
	code += 3;

	*operand = (union operand){ .base = RIP, .index = NO_REGISTER, .end = end };
	if (base == RSP) {
		uint8_t sib = *code++, index = (sib >> 3 & 7) | (rex & 2) << 2;

		base = sib & 7;
		operand->base = NO_REGISTER;
		operand->index = index == RSP ? NO_REGISTER : index;
		operand->scale = sib >> 6;
	}
	if (mod || base != RBP)
		operand->base = base | (rex & 1) << 3;
	if (mod == 1)
		operand->displacement = (int8_t)*code;
	else if (mod == 2 || base == RBP)
		memcpy(&operand->displacement, code, sizeof(operand->displacement));
	return true;
}

/* Jumps, calls and returns, near or far, taken or not. */
static enum signal kind_of(const uint8_t *code)
{
	while (*code && (strchr("\x2e\x3e\x66\x67\xf2\xf3", *code) || *code >> 4 == 4))
		code++;
	if (code[0] >> 4 == 7 || code[0] >> 2 == 0xe0 >> 2 ||
	    (code[0] == 0x0f && code[1] >> 4 == 8))
		return CONDITIONAL;
	if (code[0] == 0xff && (code[1] >> 3 & 7) >= 2 && (code[1] >> 3 & 7) <= 5)
		return INDIRECT;
	if (code[0] == 0x0f)
		return code[1] == 0x05 || code[1] == 0x07 ? OTHER_BRANCH : NO_BRANCH;
	return code[0] && strchr("\xc2\xc3\xca\xcb\xcf\xe8\xe9\xeb", code[0]) ? OTHER_BRANCH :
										NO_BRANCH;
}

static void count_inline(struct qemu_plugin_insn *insn, size_t offset)
{
	qemu_plugin_u64 count = { scores, offset };

	qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(insn, QEMU_PLUGIN_INLINE_ADD_U64, count,
							    1);
}

static qemu_plugin_vcpu_udata_cb_t emulation_of(const uint8_t *code, enum ring ring)
{
	switch (code[0] << 8 | code[1]) {
	case 0x0f30:
		return ring == KERNEL ? on_wrmsr : NULL;
	case 0x0f32:
		return ring == KERNEL ? on_rdmsr : NULL;
	case 0x0f33:
		return on_rdpmc;
	case 0x0fa2:
		return on_cpuid;
	default:
		return NULL;
	}
}

static void instrument(struct qemu_plugin_insn *insn)
{
	uint64_t address = qemu_plugin_insn_vaddr(insn);
	enum ring ring = pmc_machine.up && (int64_t)address >= 0 ? USER : KERNEL;
	qemu_plugin_vcpu_udata_cb_t emulation;
	union operand operand;
	uint8_t code[32] = {};
	size_t size = qemu_plugin_insn_data(insn, code, qemu_plugin_insn_size(insn));
	enum signal kind = kind_of(code);

	if (pmc_machine.up)
		count_inline(insn, offsetof(struct score, instructions[ring]));
	if (pmc_machine.up && kind != NO_BRANCH)
		count_inline(insn, offsetof(struct score, branches[ring][kind - CONDITIONAL]));
	emulation = emulation_of(code, ring);
	if (emulation)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, emulation, QEMU_PLUGIN_CB_RW_REGS_PC,
						       GINT_TO_POINTER(ring));
	else if (decode_clflush(code, (address & PAGE_MASK) + size, &operand))
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_clflush, QEMU_PLUGIN_CB_R_REGS,
						       operand.packed);
	else if (pmc_machine.up && !pmc_machine.no_memory)
		qemu_plugin_register_vcpu_mem_cb(
			insn, is_amd() ? on_amd_memory : on_memory, QEMU_PLUGIN_CB_NO_REGS,
			QEMU_PLUGIN_MEM_RW,
			GINT_TO_POINTER(ring | (kind == NO_BRANCH ? 0 : BY_BRANCH)));
}

static void on_translate(struct qemu_plugin_tb *block, void *unused)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
		instrument(qemu_plugin_tb_get_insn(block, i));
}

static void on_new_cpu(unsigned int n, void *unused)
{
	GArray *list = qemu_plugin_get_registers();
	qemu_plugin_reg_descriptor *descriptors = (void *)list->data;

	for (guint i = 0; i < list->len; i++)
		for (int reg = 0; reg < REGISTERS; reg++)
			if (!strcmp(descriptors[i].name, register_names[reg]))
				vcpus[n].registers[reg] = descriptors[i].handle;
	g_array_free(list, true);
	vcpus[n].buffer = g_byte_array_new();
}

void pmc_plugin_install(uint64_t id)
{
	scores = qemu_plugin_scoreboard_new(sizeof(struct score));
	qemu_plugin_register_vcpu_init_cb(id, on_new_cpu, NULL);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate, NULL);
	qemu_plugin_register_vcpu_discon_cb(id, QEMU_PLUGIN_DISCON_EXCEPTION, on_exception, NULL);
}
