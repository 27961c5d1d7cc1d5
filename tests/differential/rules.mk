# The programs of the differential test. This file is GNU make's, which automake passes over.

differential_in = $(srcdir)/tests/differential
differential_out = $(tracee_out)/differential
differential_headers = $(wildcard $(differential_in)/*.h)
differential_link = $(AM_V_CCLD)mkdir -p $(@D) && $(COMPILE) $(LDFLAGS) -no-pie -o $@ \
	$(filter %.o %.a,$^) $(LIBS)
differential_objects = $(addprefix $(differential_out)/,$(addsuffix .o,$(1))) libtrace.a

.PHONY: differential
test-programs: differential
differential: trace $(addprefix $(differential_out)/,generate judge play64 $(if $(TRACEE_M32),play32))

$(differential_out)/%.o: $(differential_in)/%.c $(differential_headers) $(srcdir)/src/desc/desc.h
	$(AM_V_CC)mkdir -p $(@D) && $(COMPILE) -c -o $@ $<

$(differential_out)/generate: $(call differential_objects,generate cases choose fill object steer)
	$(differential_link)

$(differential_out)/judge: $(call differential_objects,judge known)
	$(differential_link)

$(differential_out)/play32: private tracee_flags = -m32
$(differential_out)/play32 $(differential_out)/play64: $(differential_in)/play.c \
		$(differential_in)/script.h $(probe_harness)
	$(tracee_build) -O1 $(filter %.c,$^)
