EXTRA_DIST += bench/floors.awk bench/operations/bindings.F90

if HAVE_MPIFC
# Where MPI's Fortran libraries are not shared, an empty file makes the driver skip what needs it.
bindingsdir = $(pkglibdir)
bindings_DATA = .libs/libmpitare-fortran.so
binding_objects = bench/bindings_mpif.o bench/bindings_module.o bench/bindings_f08.o
CLEANFILES += $(bindings_DATA) $(binding_objects)

$(binding_objects): bench/operations/bindings.F90
	@$(MKDIR_P) bench
	$(AM_V_GEN)$(MPIFC) -O2 -fPIC -DBINDING_$(@:bench/bindings_%.o=%) -c -o $@ \
		$(srcdir)/bench/operations/bindings.F90

.libs/libmpitare-fortran.so: $(binding_objects)
	@$(MKDIR_P) .libs
	$(AM_V_GEN)$(MPIFC) -shared $(LDFLAGS) -o $@ $(binding_objects) || : >$@
endif

if HAVE_MPI
# The whole driver, main() too, is an archive: a tool that must be linked makes its own from it.
pkglib_LTLIBRARIES += libmpitare-driver.la
libmpitare_driver_la_SOURCES = \
	bench/api.c bench/api.h \
	bench/background.c \
	bench/blocks.c \
	bench/calls.c \
	bench/cells.c \
	bench/conditions.c \
	bench/driver.c \
	bench/fortran_arms.c bench/fortran_arms.h \
	bench/jumps.c bench/jumps.h \
	bench/network.c \
	bench/passes.h \
	bench/regions.c \
	bench/sample_regions.c bench/sample_regions.h \
	bench/session.c bench/session.h \
	bench/singles.c \
	bench/starts.c \
	bench/task.c bench/task.h \
	bench/topology.c bench/topology.h \
	bench/operations/collectives.c bench/operations/collectives.h \
	bench/operations/exchanges.c \
	bench/operations/fortran.c \
	bench/operations/io.c \
	bench/operations/local.c \
	bench/operations/objects.c \
	bench/operations/onesided.c \
	bench/operations/patterns.c \
	bench/operations/pingpong.c \
	bench/operations/threads.c \
	core/files/catalogue.c core/files/document.c core/files/folder.c
libmpitare_driver_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS) -DMPITARE_IN_DRIVER
libmpitare_driver_la_LDFLAGS = -static
libmpitare_driver_la_LIBTOOLFLAGS = --tag=disable-shared
libmpitare_driver_la_LIBADD = libtiming.la libbase.la
dist_pkgdata_DATA += bench/sample_regions.c

pkglib_LTLIBRARIES += libmpitare-floor.la
libmpitare_floor_la_SOURCES = bench/floor.c
libmpitare_floor_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
libmpitare_floor_la_LDFLAGS = -module -shared -avoid-version
libmpitare_floor_la_LIBADD = libbase.la

pkglib_LTLIBRARIES += libmpitare-bystander.la
libmpitare_bystander_la_SOURCES = bench/bystander.c
libmpitare_bystander_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
libmpitare_bystander_la_LDFLAGS = $(libmpitare_floor_la_LDFLAGS)

pkglibexec_PROGRAMS += mpitare-driver
mpitare_driver_SOURCES =
# TAU finds no function's name in a position-independent program.
mpitare_driver_LDFLAGS = -no-pie
mpitare_driver_LDADD = libmpitare-driver.la $(MPI_LIBS) $(HWLOC_LIBS) $(JANSSON_LIBS) -lm

NP = 2
SUITE = quick
RESULTS = results-$(RESULTS_STAMP)
RESULTS_STAMP := $(shell date +%Y%m%d-%H%M%S)

quoted = '$(subst ','\'',$(1))'

# configure's launcher is the command's default too, which gives way to srun in an allocation.
LAUNCHER_OPTION = $(if $(filter file,$(origin MPIEXEC)),,--mpiexec $(call quoted,$(MPIEXEC)))
MONITOR_OPTIONS = $(foreach monitor,$(MONITORS),-m $(call quoted,$(monitor)))
results_folder = $(call quoted,$(RESULTS))
weighing = $(results_folder)/weighing.json
answer = $(results_folder)/answer.txt
launch_options = -n $(call quoted,$(NP)) $(LAUNCHER_OPTION)
GATE_OPTION = $(if $(MAX_OVERHEAD),--max-overhead $(call quoted,$(MAX_OVERHEAD)))
BENCH = ./mpitare bench $(launch_options) -o $(results_folder)

noinst_PROGRAMS = data/example/heat
data_example_heat_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
data_example_heat_LDADD = $(MPI_LIBS)

# The answer is held back, to come last. A monitor that fails, or a gate, sets the status only then.
PHONY += check-overhead bench-probes
check-overhead: all
	@status=0; \
	$(BENCH) --suite $(call quoted,$(SUITE)) $(MONITOR_OPTIONS) || status=$$?; \
	test $$status != 2 && test -f $(results_folder)/results.json || exit $$status; \
	./mpitare table $(results_folder) -o $(results_folder)/table.json 2>/dev/null || status=$$?; \
	echo 'An example of correction, with 1 us added to every MPI call of a small program:'; echo; \
	./mpitare validate $(launch_options) --time 5 -m delay=trace+delay:ns=1000 -- data/example/heat || \
		status=$$?; \
	echo; \
	./mpitare compare $(results_folder) --brief $(GATE_OPTION) >$(answer) || status=$$?; \
	test $$status != 2 || exit $$status; \
	$(if $(PROGRAM),echo >>$(answer); ./mpitare weigh $(launch_options) --suite $(call quoted,$(SUITE)) \
		$(MONITOR_OPTIONS) $(GATE_OPTION) --brief -o $(weighing) -- $(PROGRAM) >>$(answer) || status=$$?;) \
	set --; test ! -f $(weighing) || set -- $(weighing); \
	./mpitare report $(results_folder) "$$@" -o $(results_folder)/report.html || \
		echo 'Going on without a report.'; \
	printf "The correction table is %s. For each operation, run\n./mpitare compare %s\n\n" \
		$(results_folder)/table.json $(results_folder); \
	cat $(answer); \
	exit $$status

bench-probes: all
	@$(BENCH) --suite probes -m null -m count -m sample -m profile -m trace \
		-m floor=preload:.libs/libmpitare-floor.so \
		-m gauge=trace+preload:.libs/libmpitare-bystander.so $(MONITOR_OPTIONS) \
		$(if $(TIME),--time $(call quoted,$(TIME)))
	@./mpitare compare $(results_folder) --all
	@./mpitare compare $(results_folder) --format csv | $(AWK) -f $(srcdir)/bench/floors.awk
endif
