generate = $(srcdir)/monitor/generate
generator_inputs = monitor/generate/roles.txt monitor/generate/parse.awk monitor/generate/body.awk \
	monitor/generate/c.awk monitor/generate/entries.awk monitor/generate/fortran.awk \
	monitor/generate/functions.awk monitor/generate/gauge.awk monitor/generate/next.awk \
	monitor/generate/weak.awk monitor/generate/build.awk monitor/generate/passage.awk \
	monitor/generate/switch.awk monitor/generate/binding.awk
EXTRA_DIST += $(generator_inputs)

if HAVE_MPI
noinst_LTLIBRARIES += libmonitor.la
libmonitor_la_SOURCES = \
	core/timing/clock_sync.c \
	monitor/strategy.h \
	monitor/engine/calibrate.c monitor/engine/calibrate.h \
	monitor/engine/call.h \
	monitor/engine/cores.c monitor/engine/cores.h \
	monitor/engine/deep_stack.c monitor/engine/deep_stack.h \
	monitor/engine/dispatch.c monitor/engine/dispatch.h \
	monitor/engine/entry.h \
	monitor/engine/library.c monitor/engine/library.h \
	monitor/engine/lifecycle.c monitor/engine/lifecycle.h \
	monitor/engine/loader.c monitor/engine/loader.h \
	monitor/engine/monitor.c monitor/engine/monitor.h \
	monitor/engine/probe.c monitor/engine/probe.h \
	monitor/engine/process.c monitor/engine/process.h \
	monitor/engine/roll_call.c monitor/engine/roll_call.h \
	monitor/engine/symbols.h \
	monitor/engine/thread.c monitor/engine/thread.h \
	monitor/engine/world.c monitor/engine/world.h \
	monitor/gauge/cost.c monitor/gauge/cost.h \
	monitor/gauge/gotcha.c monitor/gauge/gotcha.h \
	monitor/gauge/outer.c monitor/gauge/outer.h monitor/gauge/slot.h \
	monitor/handles/cache.c monitor/handles/cache.h \
	monitor/handles/deferred.h \
	monitor/handles/resolve.c monitor/handles/resolve.h \
	monitor/handles/scopes.c monitor/handles/scopes.h \
	monitor/handles/stack.c monitor/handles/stack.h \
	monitor/handles/walk.c monitor/handles/walk.h \
	monitor/output/buffer.c monitor/output/buffer.h \
	monitor/output/chunk_file.c monitor/output/chunk_file.h \
	monitor/output/collector.c monitor/output/collector.h \
	monitor/output/mirror.c monitor/output/mirror.h \
	monitor/output/mover.c monitor/output/mover.h \
	monitor/output/output.c monitor/output/output.h \
	monitor/output/stream.c monitor/output/stream.h \
	monitor/output/termination.c monitor/output/termination.h \
	monitor/regions/hooks.c monitor/regions/hooks.h \
	monitor/regions/labels.c monitor/regions/labels.h \
	monitor/regions/rehearse.c monitor/regions/rehearse.h \
	monitor/regions/routes.c monitor/regions/routes.h \
	monitor/regions/rows.c monitor/regions/rows.h \
	monitor/regions/sampling.c monitor/regions/sampling.h \
	monitor/regions/slices.c monitor/regions/slices.h \
	monitor/regions/tracker.c monitor/regions/tracker.h \
	monitor/regions/trackers.c monitor/regions/trackers.h \
	monitor/regions/unweighed.c monitor/regions/unweighed.h \
	monitor/sinks/sinks.def \
	monitor/sinks/call.c monitor/sinks/collective.c monitor/sinks/discard.c monitor/sinks/end.c \
	monitor/sinks/full.c monitor/sinks/map.c monitor/sinks/online.c monitor/sinks/ring.c \
	monitor/sinks/thread.c \
	monitor/strategies/count.c monitor/strategies/count.h \
	monitor/strategies/counters.c monitor/strategies/papi.c monitor/strategies/papi.h \
	monitor/strategies/hotspots.c \
	monitor/strategies/sample_buffer.c monitor/strategies/sample_buffer.h \
	monitor/strategies/null.c \
	monitor/strategies/polls.c monitor/strategies/polls.h \
	monitor/strategies/profile.c monitor/strategies/profile.h \
	monitor/strategies/regions.c \
	monitor/strategies/sample.c monitor/strategies/sample.h \
	monitor/strategies/tally.c monitor/strategies/tally.h \
	monitor/strategies/trace.c monitor/strategies/trace.h \
	monitor/switch/hooks.c monitor/switch/hooks.h \
	monitor/switch/leases.c monitor/switch/leases.h \
	monitor/switch/passage.c monitor/switch/passage.h \
	monitor/switch/report.c monitor/switch/report.h \
	monitor/switch/requests.c monitor/switch/requests.h \
	monitor/switch/steps.c monitor/switch/steps.h \
	monitor/switch/switch.c monitor/switch/switch.h \
	monitor/switch/trial.c monitor/switch/trial.h \
	monitor/wrappers/arguments.h \
	monitor/wrappers/collectives.c monitor/wrappers/collectives.h \
	monitor/wrappers/fortran.c monitor/wrappers/fortran.h \
	monitor/wrappers/general_steps.h monitor/wrappers/hot_steps.h \
	monitor/wrappers/keep.c monitor/wrappers/keep.h \
	monitor/wrappers/messages.h monitor/wrappers/wrappers.h \
	perturb/strategies/completions.c \
	perturb/strategies/delay.c perturb/strategies/disturbance.h \
	perturb/strategies/intercept.c perturb/strategies/intercept.h \
	perturb/strategies/noise.c \
	perturb/strategies/order.c perturb/strategies/order.h \
	perturb/strategies/pending.c perturb/strategies/pending.h \
	perturb/strategies/pollute.c \
	perturb/strategies/receives.h \
	perturb/strategies/replay.c perturb/strategies/replay.h
weak_mpi_flags = $(MPI_SIDE_CPPFLAGS) -include generated/weak.h
libmonitor_la_CPPFLAGS = $(weak_mpi_flags) $(PAPI_CFLAGS)
libmonitor_la_LIBADD = libwrappers.la libbase.la
monitor/%.lo perturb/%.lo: override LIBTOOLFLAGS += --tag=disable-static

# What record preloads names no MPI library, and so serves all that have this interface.
pkglib_LTLIBRARIES += libmpitare-preload.la
nodist_libmpitare_preload_la_SOURCES = generated/next.c
libmpitare_preload_la_CPPFLAGS = $(weak_mpi_flags)
libmpitare_preload_la_LIBADD = libmonitor.la
libmpitare_preload_la_LDFLAGS = -module -shared -avoid-version -release $(MPI_INTERFACE) \
	-Wl,--no-undefined

# What programs link names MPI's functions firmly, or the linker might leave MPI out.
pkglib_LTLIBRARIES += libmpitare-monitor.la
nodist_libmpitare_monitor_la_SOURCES = generated/next.c
libmpitare_monitor_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
libmpitare_monitor_la_LIBADD = libmonitor.la $(MPI_LIBS)
libmpitare_monitor_la_LDFLAGS = -version-info 0:0:0 -Wl,--no-undefined

noinst_LTLIBRARIES += libwrappers.la
nodist_libwrappers_la_SOURCES = generated/entries.c generated/fortran.c \
	generated/any.c generated/count.c generated/profile.c generated/trace.c generated/skip.c \
	generated/gauged.c generated/stacks.c generated/sample.c generated/switch.c
libwrappers_la_CPPFLAGS = $(weak_mpi_flags)
generated/%.lo: override CFLAGS += $(WRAPPER_OPTIMIZATION) -g1 -fno-stack-protector -fno-tree-vectorize

pkglib_LTLIBRARIES += libmpitare-gauge.la
libmpitare_gauge_la_SOURCES = monitor/gauge/frames.c monitor/gauge/inner.c monitor/gauge/inner.h
nodist_libmpitare_gauge_la_SOURCES = generated/gauge.c
libmpitare_gauge_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
libmpitare_gauge_la_LIBADD = libbase.la
libmpitare_gauge_la_LDFLAGS = -module -shared -avoid-version -Wl,--no-undefined

BUILT_SOURCES += generated/functions.def generated/weak.h
CLEANFILES += generated/mpi.i generated/mpi.stamp generated/functions.def generated/gauge.c \
	generated/next.c generated/weak.h $(nodist_libwrappers_la_SOURCES)

# Configuring again, as for another prefix, rebuilds the wrappers only if mpi.h has changed.
generated/mpi.i: generated/mpi.stamp ;
generated/mpi.stamp: config.status
	$(AM_V_GEN)$(MKDIR_P) generated && echo '#include <mpi.h>' | \
	$(CPP) $(MPI_CPPFLAGS) $(CPPFLAGS) -w -D'__attribute__(x)=' - >$@.new && \
	{ cmp -s $@.new generated/mpi.i || cp $@.new generated/mpi.i; } && mv $@.new $@

run_generator = $(AWK) -f $(generate)/parse.awk $(1) $(generate)/roles.txt generated/mpi.i \
	>$@.new && mv $@.new $@

include tests/monitor/local.mk

generated/functions.def: generated/mpi.i $(generator_inputs)
	$(AM_V_GEN)$(call run_generator,-f $(generate)/functions.awk)

build.json: generated/mpi.i $(generator_inputs) config.status
	$(AM_V_GEN)interface=$(MPI_INTERFACE) mpi='$(MPI_DESCRIPTION)' library='$(MPI_LIBRARY)' \
		launcher=$(call quoted,$(CONFIGURED_MPIEXEC)) $(call run_generator,-f $(generate)/build.awk)

generated/entries.c generated/gauge.c generated/next.c generated/weak.h: generated/mpi.i \
		$(generator_inputs)
	$(AM_V_GEN)$(call run_generator,-f $(generate)/$(basename $(@F)).awk)

wrapper_scripts = -f $(generate)/body.awk -f $(generate)/binding.awk

generated/fortran.c: generated/mpi.i $(generator_inputs)
	$(AM_V_GEN)$(call run_generator,$(wrapper_scripts) -f $(generate)/passage.awk -f $(generate)/fortran.awk)

generated/switch.c: generated/mpi.i $(generator_inputs)
	$(AM_V_GEN)$(call run_generator,-f $(generate)/passage.awk -f $(generate)/switch.awk)

generated/any.c generated/count.c generated/profile.c generated/trace.c generated/skip.c \
		generated/gauged.c generated/stacks.c generated/sample.c: generated/mpi.i $(generator_inputs)
	$(AM_V_GEN)$(call run_generator,$(wrapper_scripts) -f $(generate)/c.awk -v path=$(@F:.c=))
endif
