/*
 * Every tuned constant of the analysis, with what it rests on. "Twins" are the twin workloads on
 * the machine of docs/figures.md. "Judged" was chosen by reasoning, and never measured.
 */
#ifndef MPITARE_ANALYSIS_MODEL_CONSTANTS_H
#define MPITARE_ANALYSIS_MODEL_CONSTANTS_H

/* Matching, in gross time. */

/* A call that waits for nobody takes 20 to 300 ns within a node, so a shorter one was not held. */
#define HELD_UP_NS 1000.0
#define SMALL_BYTES 256    /* judged: every MPI sends these eagerly */
#define BACKLOG_MESSAGES 8 /* judged: unreceived, before a slow eager send was out of buffers */

/*
 * Loops in C that only poll show 0 to 6 ns between polls under the gauge or a stack, and 26 to 56
 * under trace alone. Their single gaps are below 250 ns but for interrupts, one in 1,000 or rarer.
 */
#define BARE_GAP_NS 80.0
#define WORK_GAP_NS 250.0
#define POLLS_A_BREAK 128
#define SURE_GAP_NS 2000.0 /* judged: an interpreter's loop that only polls is quicker */

/* Judged: how long a receive waits for its send, and how far two clocks stray from a line. */
#define LEAST_PATIENCE_NS 1000.0
#define STRAYING_CLOCK_NS 1e6
#define STRAYING_SHARE 200e-6 /* of the run so far: quartz is rated to 100 ppm either way */

/* The network. */

/* It is fitted to the first calls: so many, and more for each thread and of a long recording. */
#define SURVEY_CALLS 200000
#define SURVEY_CALLS_A_THREAD 50
#define SURVEY_SHARE 0.03
#define SETTLING_SAMPLES 8 /* the first are slow: connections and pages are being made */
#define GUESSED_EAGER_BYTES (16 << 10) /* with no evidence; MPIs' defaults are 4 to 64 KiB */
#define HELD_VOTES 3 /* judged: fewer sends held for their receiver could be preemptions */
/* The slowest links that an interval allows for: 1 GB/s within a node, 1 Gbit/s between nodes. */
#define SLOWEST_BYTE_NS(remote) ((remote) ? 8.0 : 1.0)
#define LATENCY_ERROR 0.25 /* judged: of the recorded latency, where another takes its place */

/*
 * What no probe can see. A monitor slows the real calls and the program, through the caches and
 * predictors that it shares with them, and a little of its own time hides behind their stalls.
 * Unless a table has measured that slowing, it is taken to lie between these shares of the probes.
 * docs/figures.md has the programs that they were fitted on, and those that test them.
 */
#define LEAST_SLOWING_SHARE (-0.08)
#define MOST_SLOWING_SHARE 0.15
#define MOST_SLOWING_NS 20.0 /* more in each call, which is what shows beside a light probe */

/*
 * A cold probe. A program that streams through memory empties a core's caches in about the first
 * time, and one that only computes never does. Nothing in a recording tells which kind it is.
 */
#define FASTEST_COOLING_NS 20e3
#define USUAL_COOLING_NS 100e3
#define COLD_PROBE_NS 500.0 /* more than a warm one, where no table says; from the twins */

/* Hooks. The first is a share of their tare. */
#define REGION_BLUR_SHARE 0.10   /* judged: of those around a region, either way */
#define TELLING_ASIDE_SHARE 0.01 /* of the net time, in the hooks of a thread with no MPI calls */

#define GAUGE_ERROR 0.25 /* judged: of the gauge's own cost, which is calibrated in a loop */

/* Cautions. All are judged. */

#define DWARFING_TARE 5.0          /* times the net time */
#define TELLING_POLLING_SHARE 0.05 /* of the net time, that turns on how polls are read */
#define STALL_NS 500e3 /* far longer than a small message takes, and shorter than a time slice */
#define STALL_LATENCIES 50
#define TELLING_STALLS 4           /* fewer may be connections that were being made */
#define TELLING_STALLED_SHARE 0.05 /* of the net time */
#define LEAST_LEAD_NS 1.0          /* in a race; less is rounding */

/* What-ifs. Caches, clock rates and MPI's protocols do not stay as they were. */

/* Shares of the change, from the changed programs of docs/figures.md. */
#define WHAT_IF_ERROR 0.05
#define WHAT_IF_NETWORK_ERROR 0.25

/* Judged: a finding is the monitor's if net time holds less of it than this, surely than that. */
#define VANISHED_SHARE 0.1
#define SURELY_VANISHED_SHARE 0.5
#define SUGGESTED_SHARE 0.01 /* of the run: less is not worth a what-if */
#define PEER_SHARE 0.25      /* of the mean rank's work: a rank with less has another job */

/*
 * Of a step's computation: imbalance that moves between ranks, and is less, may be the machine's.
 * In the evenly divided products of a PETSc solver, on shared cores, it was 4 to 14%.
 */
#define NOISE_SHARE 0.15

/*
 * Costs from a table. Its probes ran in a benchmark's loops; in a program they cost somewhat more
 * or less, and write more or fewer bytes. From the runs of docs/figures.md.
 */
#define CHEAPER_SHARE 0.15
#define DEARER_SHARE 0.25
#define SIZE_FACTOR 2.0
#define REQUEST_RECORDS 0.5 /* a request has no entry and exit of its own to write */
#define MOST_CROWDING 1.5   /* more than this is the noise of a probe that costs next to nothing */
#define LEAST_TRACE_BYTES 4 /* a foreign tool that writes less for each call writes sums */
/* Judged, for advice: a filter hides at most this much of the time in MPI, and nothing cheap. */
#define KEPT_SHARE 0.5
#define NEGLIGIBLE_SHARE 0.01 /* of the budget */

/* Filters, from the runs of docs/figures.md. */

/* Of a recorded visit, what one to a filtered region costs, where no table says. */
#define FILTERED_SHARE 0.08 /* 0 under Score-P's plug-in, 0.06 under its hooks, 0.12 under TAU */
#define MOST_FILTERED_SHARE 0.16
/* What a rebuild saves on each visit, beyond the tool's cost: two calls, and lost optimisation. */
#define EMPTY_VISIT_NS 3.0
#define MOST_EMPTY_VISIT_NS 8.0
#define LEAST_VISIT_NS 0.25    /* judged: even an inlined function takes about a cycle */
#define SPARE_BUDGET_SHARE 0.1 /* judged: goes to the cheapest regions, whatever their worth */
#define VAGUE_BASE_FACTOR 2.0  /* judged: between the ends of the bare time's interval */

/*
 * A filter that must miss its budget still keeps the regions that each hold this share of the time,
 * for that share of the budget. HPCG's two kernels hold 82%, and cost 0.4% under Score-P.
 */
#define BULK_TIME_SHARE 0.1
#define BULK_BUDGET_SHARE 0.5

/* Other tools' files, from the runs of docs/figures.md. */

#define COSTS_DRIFT_SHARE 0.3 /* the machine's speed moves between the table's run and this one */
#define SPEED_MOST_FACTOR 4.0 /* by which a table's costs are scaled to it, up or down */
#define MOST_REGION_SLOWNESS 2.0  /* this machine's two speeds differ by 1.8 */
#define SCALED_REGION_ERROR 0.15  /* what is left once a file has shown the hooks' speed */
#define ALIKE_REGIONS_FACTOR 1.15 /* the empty wrappers of HPCG differ by up to 1.1 */
#define COMMON_VISITS_SHARE 0.01  /* judged: rarer ones may have met only one speed */
#define TELLING_SPEED_FACTOR 1.25
#define TELLING_COST_SHARE 0.1 /* less that is amiss lies well within the costs' interval */
#define DWARFING_FACTOR 10     /* judged: a probe so much longer than its call shows the speed */
#define TELLING_CALLS 100      /* judged: fewer may all have come while the machine was fast */

/* How much of a probe lies between the tool's own timestamps, where the table does not say. */
#define OTF2_INSIDE_SHARE 0.6   /* it takes each time first, so its last record lies outside */
#define TAU_INSIDE_SHARE 0.4    /* as TAU's own calibration finds of an empty timer */
#define REGION_INSIDE_SHARE 0.5 /* judged: an entry and an exit cost about the same */
#define MPIP_INSIDE_SHARE 0.25  /* about one reading of the clock */
#define MPIP_WALKING_INSIDE_SHARE 0.95 /* it walks the stack after its first timestamp */

#endif
