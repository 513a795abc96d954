# make lint: every C file, script and page module, tests too. Each file is a target, so that -j spreads them.
EXTRA_DIST += .ci/layers.awk .ci/run .clang-format .clang-tidy

code_folders = core monitor perturb bench analysis launch library cli data tests
find_code = $(shell cd $(srcdir) && find $(code_folders) -name $(1) | sort)
tidy_flags = $(AM_CFLAGS) $(DEFS) -I. $(liblaunch_la_CPPFLAGS) $(tests_bin_suite_CPPFLAGS) $(MPI_SIDE_CPPFLAGS)
# Steps for each function. The default, 225,000, would take CI past its time.
analyzer_budget = -Xclang -analyzer-config -Xclang max-nodes=25000

lint: $(BUILT_SOURCES) lint-report
	@cd $(srcdir) && $(AWK) -f .ci/layers.awk $(call find_code,'*.[ch]')
	@cd $(srcdir) && shellcheck bootstrap .ci/run m4/*.sh $(call find_code,'*sh' -type f)
	@cd $(srcdir) && clang-format --dry-run --Werror $(call find_code,'*.[ch]')
	@cd $(srcdir) && mypy --strict --explicit-package-bases --cache-dir=/dev/null \
		--no-error-summary $(call find_code,'*.py')
	@$(MAKE) $(AM_MAKEFLAGS) --keep-going $(addsuffix .tidy,$(call find_code,'*.c'))

%.c.tidy:
	@echo '  TIDY     $*.c'
	@clang-tidy --quiet $(srcdir)/$*.c -- -fno-caret-diagnostics $(analyzer_budget) $(tidy_flags)

PHONY += lint
