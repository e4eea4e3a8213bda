/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The Intel cores that pmcctl knows, one for each event table of github.com/intel/perfmon. */
#ifndef PMC_LIB_INTEL_MODEL_H
#define PMC_LIB_INTEL_MODEL_H

#include "lib/core/model.h"

#define NHM_EP (1ULL << 0)
#define NHM_EX (1ULL << 1)
#define WSM_SP (1ULL << 2)
#define WSM_DP (1ULL << 3)
#define WSM_EX (1ULL << 4)
#define SNB (1ULL << 5)
#define JKT (1ULL << 6)
#define IVB (1ULL << 7)
#define IVT (1ULL << 8)
#define HSW (1ULL << 9)
#define HSX (1ULL << 10)
#define BDW (1ULL << 11)
#define BDX (1ULL << 12)
#define BDE (1ULL << 13)
#define SKL (1ULL << 14)
#define SKX (1ULL << 15)
#define CLX (1ULL << 16)
#define ICL (1ULL << 17)
#define ICX (1ULL << 18)
#define RKL (1ULL << 19)
#define TGL (1ULL << 20)
#define ADL_P (1ULL << 21)
#define SPR (1ULL << 22)
#define EMR (1ULL << 23)
#define MTL_P (1ULL << 24)
#define GNR (1ULL << 25)
#define LNL_P (1ULL << 26)
#define ARL_P (1ULL << 27)
#define PTL_P (1ULL << 28)
#define NVL_P (1ULL << 29)
#define SLM (1ULL << 30)
#define GLM (1ULL << 31)
#define GLP (1ULL << 32)
#define SNR (1ULL << 33)
#define EHL (1ULL << 34)
#define ADL_E (1ULL << 35)
#define MTL_E (1ULL << 36)
#define ARL_LP (1ULL << 37)
#define SRF (1ULL << 38)
#define GRR (1ULL << 39)
#define LNL_E (1ULL << 40)
#define ARL_E (1ULL << 41)
#define PTL_E (1ULL << 42)
#define CWF (1ULL << 43)
#define NVL_E (1ULL << 44)

/* Each generation includes its refreshes: GOLDEN has Redwood Cove, LION has Cougar Cove. */
#define NEHALEM (NHM_EP | NHM_EX)
#define WESTMERE (WSM_SP | WSM_DP | WSM_EX)
#define SANDY (SNB | JKT)
#define IVY (IVB | IVT)
#define HASWELL (HSW | HSX)
#define BROADWELL (BDW | BDX | BDE)
#define SKYLAKE (SKL | SKX | CLX)
#define ICELAKE (ICL | ICX | RKL | TGL)
#define GOLDEN (ADL_P | SPR | EMR | MTL_P | GNR)
#define LION (LNL_P | ARL_P | PTL_P)
#define GOLDMONT (GLM | GLP)
#define TREMONT (SNR | EHL)
#define CRESTMONT (MTL_E | ARL_LP | SRF | GRR)
#define SKYMONT (LNL_E | ARL_E)
#define DARKMONT (PTL_E | CWF)

#define NHM_WSM (NEHALEM | WESTMERE)
#define SNB_TO_BDW (SANDY | IVY | HASWELL | BROADWELL)
#define SERVERS (ICX | SPR | EMR | GNR)
#define GOLDEN_ON (GOLDEN | LION | NVL_P)
#define SKYLAKE_ON (SKYLAKE | ICELAKE | GOLDEN_ON)
#define CRESTMONT_ON (CRESTMONT | SKYMONT | DARKMONT)
#define P_CORES (NHM_WSM | SNB_TO_BDW | SKYLAKE_ON)
#define E_CORES (SLM | GOLDMONT | TREMONT | ADL_E | CRESTMONT_ON | NVL_E)
#define EVERY_CORE (P_CORES | E_CORES | UNKNOWN_CORE)

/* CPUID 0x1a EAX. */
#define PMC_P_CORE(native) (0x40000000U | (native))
#define PMC_E_CORE(native) (0x20000000U | (native))

extern const struct pmc_model pmc_models[];
extern const size_t pmc_model_count;

/* What perf would call this type of core in a hybrid, even if it is in none. */
static inline const char *pmc_core_perf_name(const struct pmc_core_type *type)
{
	return type->name ?: pmc_core_bit(type) & E_CORES ? "atom" : "core";
}

/* The core of an Intel machine that has @id in CPUID 0x1a EAX, or NULL. */
const struct pmc_model *pmc_model_find(const struct pmc_machine *machine, uint32_t id);
/* The value of CPUID 0x1a EAX on the cores of a hybrid that perf calls @name; 0 if not known. */
uint32_t pmc_model_type_id(const struct pmc_machine *machine, const char *name);
const char *pmc_model_type_name(const struct pmc_machine *machine, uint32_t id);
/* Sets the fields of @type that follow from @model, which may be NULL. */
void pmc_model_apply(struct pmc_core_type *type, const struct pmc_model *model);

#endif
