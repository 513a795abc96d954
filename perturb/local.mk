EXTRA_DIST += core/base/workloads.def

if HAVE_MPI
pkglibexec_PROGRAMS += mpitare-workload
mpitare_workload_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
mpitare_workload_LDADD = libbase.la $(MPI_LIBS) $(HWLOC_LIBS) $(JANSSON_LIBS) -lm
mpitare_workload_SOURCES = \
	perturb/main.c \
	perturb/placement.c perturb/placement.h \
	perturb/truth.c perturb/truth.h \
	perturb/twin.c perturb/twin.h \
	perturb/workloads/edges.h \
	perturb/workloads/workload.c perturb/workloads/workload.h \
	perturb/workloads/farm.c \
	perturb/workloads/halo.c \
	perturb/workloads/large.c \
	perturb/workloads/onesided.c \
	perturb/workloads/persistent.c \
	perturb/workloads/pingpong.c \
	perturb/workloads/pipeline.c \
	perturb/workloads/regions.c \
	perturb/workloads/skewed.c
endif
