man/%: man/%.scd
	$(AM_V_GEN)$(MKDIR_P) man && $(SCDOC) <$< >$@.tmp && mv $@.tmp $@

# The finished pages are in the tarball, which therefore builds without scdoc.
EXTRA_DIST += $(man_MANS) $(man_MANS:=.scd)
MAINTAINERCLEANFILES = $(man_MANS)
