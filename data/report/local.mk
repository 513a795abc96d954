reportdir = $(pkgdatadir)/report
dist_report_DATA = data/report/page.css data/report/start.js
reportmodulesdir = $(reportdir)/modules
dist_reportmodules_DATA = \
	data/report/modules/address.js data/report/modules/arrows.js data/report/modules/bars.js \
	data/report/modules/breakdown.js data/report/modules/cells.js data/report/modules/changes.js \
	data/report/modules/commands.js data/report/modules/conditions.js \
	data/report/modules/content.js data/report/modules/costs.js data/report/modules/dom.js \
	data/report/modules/drawing.js data/report/modules/estimates.js \
	data/report/modules/figure.js data/report/modules/findings.js \
	data/report/modules/gestures.js data/report/modules/hotspots.js \
	data/report/modules/intervals.js data/report/modules/lanes.js data/report/modules/main.js \
	data/report/modules/map.js data/report/modules/matrix.js data/report/modules/monitors.js \
	data/report/modules/overlays.js data/report/modules/panel.js data/report/modules/races.js \
	data/report/modules/recording.js data/report/modules/results.js data/report/modules/save.js \
	data/report/modules/spell.js data/report/modules/table.js data/report/modules/tails.js \
	data/report/modules/timeline.js data/report/modules/tracks.js data/report/modules/trends.js \
	data/report/modules/verdict.js data/report/modules/viewport.js \
	data/report/modules/weighing.js data/report/modules/weights.js
EXTRA_DIST += biome.json package.json package-lock.json data/report/content.d.ts \
	data/report/install-plotting.sh data/report/tsconfig.json

# The plotting library is not in git. A tarball must have it; a build can do without.
plotting_folder = $(srcdir)/data/report/plotting
plotting_files = $(plotting_folder)/plotting.js $(plotting_folder)/LICENSES.txt

PHONY += plotting lint-report
plotting:
	@$(srcdir)/data/report/install-plotting.sh

dist-hook: plotting
	$(MKDIR_P) '$(distdir)/data/report/plotting'
	cp -p $(plotting_files) '$(distdir)/data/report/plotting'

install-data-local:
	@if test -f $(plotting_folder)/plotting.js; then \
		$(MKDIR_P) '$(DESTDIR)$(reportdir)/plotting' && \
		$(INSTALL_DATA) $(plotting_files) '$(DESTDIR)$(reportdir)/plotting'; \
	else \
		echo "No plotting library is installed, so 'mpitare report' will not work:" \
			"'make plotting' fetches it, with npm." >&2; \
	fi

uninstall-local:
	rm -rf '$(DESTDIR)$(reportdir)/plotting'

lint-report:
	@cd $(srcdir) && node_modules/.bin/tsc --project data/report
	@cd $(srcdir) && node_modules/.bin/biome ci --error-on-warnings --colors=off
