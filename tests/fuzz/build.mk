# libFuzzer comes with clang, whichever compiler builds the rest.
FUZZ_CC = clang
FUZZ_SECONDS = 7
FUZZ_SEED = 1

fuzz_targets = connect_string node_data node_name path
fuzz_parsers = ensemble fault name path payload text
fuzz_flags = -std=c11 -g -O1 -Wall -Wextra $(WERROR_CFLAGS) $(AM_CPPFLAGS) -I$(top_srcdir)/lib \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

EXTRA_DIST += \
	tests/fuzz/connect_string.c \
	tests/fuzz/fuzz.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/node_data.c \
	tests/fuzz/node_name.c \
	tests/fuzz/path.c \
	tests/fuzz/words.dict
CLEANFILES += tests/fuzz/*.fuzzer tests/fuzz/*.log tests/fuzz/*.o

.PHONY: check-fuzz

# An input that breaks an invariant is left in tests/fuzz, to be given to its fuzzer again.
check-fuzz:
	@$(MKDIR_P) tests/fuzz
	@for parser in $(fuzz_parsers); do \
	    $(FUZZ_CC) $(fuzz_flags) -c $(top_srcdir)/lib/core/$$parser.c -o tests/fuzz/$$parser.o \
	        || exit; \
	done
	@for target in $(fuzz_targets); do \
	    out=tests/fuzz/$$target; \
	    $(FUZZ_CC) $(fuzz_flags) $(top_srcdir)/$$out.c $(top_srcdir)/tests/fuzz/fuzz.c \
	        tests/fuzz/*.o -o $$out.fuzzer || exit; \
	    $$out.fuzzer -seed=$(FUZZ_SEED) -max_total_time=$(FUZZ_SECONDS) -max_len=5000 \
	        -dict=$(top_srcdir)/tests/fuzz/words.dict -artifact_prefix=$$out- >$$out.log 2>&1 \
	        || { tail -n 40 $$out.log; exit 1; }; \
	    echo "$$target: $$(tail -n 1 $$out.log)"; \
	done
