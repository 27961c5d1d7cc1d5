# The fuzz targets, in a build that scripts/fuzz has configured. It is read after the Makefile.

fuzz_in = $(srcdir)/tests/fuzz
fuzz_out = $(tracee_out)/fuzz
fuzz_objects = $(patsubst $(fuzz_in)/%.c,$(fuzz_out)/%.o,$(wildcard $(fuzz_in)/*.c))

-include $(wildcard $(fuzz_out)/*.d $(fuzz_out)/*/*.d)

# Only trace's own code is to guide the search.
$(fuzz_out)/%.o: $(fuzz_in)/%.c
	$(AM_V_CC)mkdir -p $(@D) && \
		$(COMPILE) -fno-sanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(fuzz_out)/harness.a: $(fuzz_objects)
	$(AM_V_AR)rm -f $@ && $(AR) $(ARFLAGS) $@ $^

# A function named __wrap_NAME stands in for trace's NAME.
fuzz_wraps = $$(nm $(filter-out libtrace.a,$^) | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')

$(fuzz_out)/write_%: $(fuzz_out)/seeds/write_%.o libtrace.a
	$(AM_V_CCLD)$(LINK) -no-pie $^ $(LIBS)

.PRECIOUS: $(fuzz_out)/%.o
$(fuzz_out)/%.fuzzer: $(fuzz_out)/targets/%.o $(fuzz_out)/harness.a libtrace.a
	$(AM_V_CCLD)$(LINK) -fsanitize=fuzzer -no-pie $(fuzz_wraps) $^ $(LIBS)
