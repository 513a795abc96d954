noinst_LTLIBRARIES += liblaunch.la
liblaunch_la_SOURCES = \
	launch/attach.c launch/attach.h \
	launch/builds.c launch/builds.h \
	launch/campaign.c launch/campaign.h \
	launch/choice.c launch/choice.h \
	launch/launcher.c launch/launcher.h \
	launch/listing.c launch/listing.h \
	launch/observer.c launch/observer.h \
	launch/paths.c launch/paths.h \
	launch/runner.c launch/runner.h \
	launch/sandbox.c launch/sandbox.h \
	launch/scale.c launch/scale.h \
	launch/schedule.c launch/schedule.h \
	launch/trial.c launch/trial.h \
	launch/watch.c launch/watch.h \
	launch/words.c launch/words.h \
	launch/worker.c launch/worker.h \
	launch/workers.c launch/workers.h
liblaunch_la_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DBUILDSDIR='"$(buildsdir)"' \
	-DPKGDATADIR='"$(pkgdatadir)"' -DSRCDIR='"$(abs_top_srcdir)"'

# It holds the prefix, which configuring again may change.
prefix_holder = launch/liblaunch_la-paths.lo
$(prefix_holder): config.status
