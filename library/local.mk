lib_LTLIBRARIES += libmpitare.la
include_HEADERS = library/mpitare.h
table_reader = core/base/error.c core/files/document.c core/files/table.c core/files/table_index.c \
	core/files/table_lookup.c
libmpitare_la_SOURCES = library/mpitare.c $(table_reader)
libmpitare_la_CPPFLAGS = $(AM_CPPFLAGS) -include generated/private_names.h
libmpitare_la_LDFLAGS = -version-info 1:0:1 -no-undefined
libmpitare_la_LIBADD = $(JANSSON_LIBS) -lm

# An archive hides nothing, so the reader's functions get names that no user's can collide with.
$(libmpitare_la_OBJECTS): generated/private_names.h
generated/private_names.h: $(table_reader)
	@$(MKDIR_P) generated
	$(AM_V_GEN)(cd $(srcdir) && cat $(table_reader)) | sed -n -e '/^static /d' \
		-e 's/^\([a-z][^(]*[ *]\)\{0,1\}\([a-z][a-z0-9_]*\)(.*/#define \2 mpitare_private_\2/p' >$@

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = generated/mpitare.pc
generated/mpitare.pc: library/mpitare.pc.in Makefile
	@$(MKDIR_P) generated
	$(AM_V_GEN)sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]includedir@|$(includedir)|' -e 's|[@]VERSION@|$(VERSION)|' \
		-e 's|[@]JANSSON_LIBS@|$(JANSSON_LIBS)|' $(srcdir)/library/mpitare.pc.in >$@

library_exampledir = $(docdir)/example
dist_library_example_DATA = library/example/profiler.c
EXTRA_DIST += library/mpitare.pc.in
CLEANFILES += generated/private_names.h generated/mpitare.pc
