EXTRA_DIST += \
	scripts/common.sh \
	scripts/demo \
	scripts/install-packages \
	scripts/test \
	scripts/tour \
	scripts/with-zookeeper \
	scripts/zookeeper
