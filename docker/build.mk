EXTRA_DIST += \
	docker/Dockerfile \
	docker/build-image \
	docker/compose.yaml \
	docker/make-base \
	docker/serving \
	docker/start-server \
	docker/with-ensemble

with_ensemble = $(top_srcdir)/docker/with-ensemble

.PHONY: docker-image check-docker

# Docker's cache makes this quick after the first time.
docker-image:
	$(top_srcdir)/docker/build-image

check-docker: docker-image
	ZOOKEEPER_TICK=200 ZOOKEEPER_CONFIG='initLimit=100 syncLimit=50 maxSessionTimeout=60000' \
	    $(with_ensemble) $(MAKE) $(AM_MAKEFLAGS) check-integration

include tests/chaos/build.mk
include tests/secure/build.mk
