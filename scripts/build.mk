EXTRA_DIST += \
	scripts/common.sh \
	scripts/coverage \
	scripts/demo \
	scripts/install-packages \
	scripts/sanitize \
	scripts/test \
	scripts/thread.supp \
	scripts/tour \
	scripts/with-zookeeper \
	scripts/zookeeper
