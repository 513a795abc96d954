if HAVE_MPI
pkglib_LTLIBRARIES += libmpitare-transport.la
libmpitare_transport_la_SOURCES = core/transport/transport.c
libmpitare_transport_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
libmpitare_transport_la_LDFLAGS = -module -shared -avoid-version
libmpitare_transport_la_LIBADD = $(MPI_LIBS)
endif
