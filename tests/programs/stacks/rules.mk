# The programs of tests/cli/stacks.bats, which trust.bats and limits.bats use too.

stacks_in = $(srcdir)/tests/programs/stacks
stacks_out = $(tracee_out)/stacks

frames_variants = frames frames-bare frames-debug-frame frames-protected frames-static \
	frames-static-pie frames32 frames-musl frames-musl-static

$(stacks_out)/frames-bare: private tracee_flags = -g0 -fno-asynchronous-unwind-tables \
	-fno-unwind-tables
$(stacks_out)/frames-debug-frame: private tracee_flags = -fno-asynchronous-unwind-tables \
	-fno-unwind-tables
$(stacks_out)/frames-protected: private tracee_flags = $(protected_$(host_cpu))
$(stacks_out)/frames-static $(stacks_out)/frames-musl-static: private tracee_pie = \
	-fno-PIE -no-pie -static
$(stacks_out)/frames-static-pie: private tracee_pie = -fPIE -static-pie
$(stacks_out)/frames32: private tracee_cc = $(CC) -m32
$(stacks_out)/frames-musl $(stacks_out)/frames-musl-static: private tracee_cc = $(TRACEE_MUSL)

$(addprefix $(stacks_out)/,$(frames_variants)): $(stacks_in)/frames.c
	$(tracee_build) $(tracee_pie) -fomit-frame-pointer $<

$(stacks_out)/first.so $(stacks_out)/other.so: $(stacks_out)/%.so: $(stacks_in)/plugin.c
	$(tracee_build) -fPIC -shared -DNAME=$* $<

$(stacks_out)/loader $(stacks_out)/corrupt: $(stacks_out)/%: $(stacks_in)/%.c
	$(tracee_build) $(tracee_pie) $< -ldl

$(stacks_out)/generated-static: $(stacks_in)/generated.c $(torture_headers)
	$(tracee_build) -fno-PIE -no-pie -static -fno-stack-protector $<

.PHONY: stack-tracees
tracees: stack-tracees
stack-tracees: $(filter-out $(unbuildable) $(if $(TRACEE_MUSL),,%-musl-static), \
	$(addprefix $(stacks_out)/,$(frames_variants) first.so other.so loader corrupt \
	generated-static))
