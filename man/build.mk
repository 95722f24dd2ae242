library_pages = \
	man/libzklock.3 \
	man/zkl_acquire.3 \
	man/zkl_check.3 \
	man/zkl_client_count.3 \
	man/zkl_client_dispatch.3 \
	man/zkl_client_open.3 \
	man/zkl_config_new.3 \
	man/zkl_config_set_digest.3 \
	man/zkl_leader.3 \
	man/zkl_list.3 \
	man/zkl_lock_on_event.3 \
	man/zkl_lock_set_label.3 \
	man/zkl_mutex_new.3 \
	man/zkl_once_per_period.3 \
	man/zkl_release.3 \
	man/zkl_revoke.3 \
	man/zkl_strerror.3

man_MANS += $(library_pages)

man/%: man/%.scd
	$(AM_V_GEN)$(MKDIR_P) man && $(SCDOC) <$< >$@.tmp && mv $@.tmp $@

# The finished pages are in the tarball, which therefore builds without scdoc.
EXTRA_DIST += $(man_MANS) $(man_MANS:=.scd)
MAINTAINERCLEANFILES = $(man_MANS)

# Every other function in a page's NAME section gets a link to the page.
page_name = $(notdir $(1:.3=))
page_links = $(addprefix $(DESTDIR)$(man3dir)/,$(addsuffix .3,$(filter-out $(call page_name,$1), \
	$(shell sed -n '/NAME$$/,/SYNOPSIS$$/p' $(srcdir)/$1.scd | grep -o 'zkl_[a-z_]*'))))

.PHONY: install-page-links uninstall-page-links
install-data-hook: install-page-links
uninstall-hook: uninstall-page-links

install-page-links:
	$(AM_V_at)$(foreach page,$(library_pages),$(foreach link,$(call page_links,$(page)), \
		ln -sf $(notdir $(page)) $(link) &&)) true

uninstall-page-links:
	$(AM_V_at)rm -f $(foreach page,$(library_pages),$(call page_links,$(page)))
