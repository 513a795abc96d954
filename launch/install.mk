# The parts that use MPI go into a folder named for its binary interface, so that a build for
# another one adds to the prefix. The link "default" leads to the first that was installed.
buildsdir = $(libdir)/$(PACKAGE)
pkglibdir = $(buildsdir)/$(MPI_INTERFACE)
pkglibexecdir = $(pkglibdir)
EXTRA_DIST += m4/mpi-flags.sh

distclean-local:
	rm -rf mpi-paths

if HAVE_MPI
descriptionexecdir = $(pkglibdir)
descriptionexec_DATA = build.json
CLEANFILES += build.json

# Where linkers and scripts find the default build's files.
default_links = \
	$(addprefix $(libdir)/libmpitare-monitor.,a la so so.0 so.0.0.0) \
	$(addprefix $(buildsdir)/libmpitare-,driver.a driver.la) \
	$(foreach name,bystander floor gauge,$(buildsdir)/libmpitare-$(name).so $(buildsdir)/libmpitare-$(name).la) \
	$(addprefix $(libexecdir)/$(PACKAGE)/mpitare-,driver workload)
default_build = $(DESTDIR)$(buildsdir)/default

install-exec-hook:
	test -d '$(default_build)' || ln -sfn $(MPI_INTERFACE) '$(default_build)'
	$(MKDIR_P) '$(DESTDIR)$(libexecdir)/$(PACKAGE)'
	for link in $(default_links); do \
		way=`realpath -ms --relative-to="$${link%/*}" "$(buildsdir)/default/$${link##*/}"` && \
		ln -sfn "$$way" "$(DESTDIR)$$link" || exit; \
	done

# The links pass to another build, if one is left.
uninstall-hook:
	test -f '$(default_build)/build.json' && exit; \
	rm -f '$(default_build)'; \
	for other in '$(DESTDIR)$(buildsdir)'/*/build.json; do \
		test -f "$$other" || continue; \
		other=$${other%/*}; \
		exec ln -s "$${other##*/}" '$(default_build)'; \
	done; \
	for link in $(default_links); do rm -f "$(DESTDIR)$$link"; done
endif
