# What checks the built-in prototypes. This file is GNU make's, which automake passes over.

prototypes_in = $(srcdir)/tests/prototypes

test-programs: $(tracee_out)/prototypes/check

$(tracee_out)/prototypes/check: $(addprefix $(prototypes_in)/,check.c check.h constants.c \
		stand_ins.c types.c) libtrace.a
	$(AM_V_CCLD)mkdir -p $(@D) && $(COMPILE) $(LDFLAGS) -no-pie -o $@ $(filter %.c %.a,$^) $(LIBS)

tracees: $(addprefix $(tracee_out)/prototypes/,calls $(if $(TRACEE_M32),calls32))

$(tracee_out)/prototypes/calls32: private tracee_flags = -m32
$(tracee_out)/prototypes/calls $(tracee_out)/prototypes/calls32: $(prototypes_in)/calls.c
	$(tracee_build) -O0 -fno-builtin -fno-stack-protector -Wno-unused-result -Wno-unused-value $< -lm
