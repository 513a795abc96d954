# The monitor compiles this too, so it needs nothing but MPI and libc.
if HAVE_MPI
noinst_LTLIBRARIES += libtiming.la
libtiming_la_SOURCES = core/timing/clock_sync.c core/timing/clock_sync.h
libtiming_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
endif
