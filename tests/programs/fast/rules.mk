# The programs of tests/cli/fast.bats.

fast_in = $(srcdir)/tests/programs/fast
fast_out = $(tracee_out)/fast

$(fast_out)/scribble: private tracee_flags = -I$(srcdir) -I$(srcdir)/src
$(fast_out)/scribble: $(srcdir)/src/fast/agent/protocol.h

$(fast_out)/%: $(fast_in)/%.c $(fast_in)/own_code.h $(torture_headers) $(torture_out)/libmark.so
	$(tracee_build) $(tracee_pie) $< -Wl,--as-needed -L$(torture_out) -lmark \
		-Wl,-rpath,'$$ORIGIN/../torture'

$(fast_out)/plugin-%.so: $(fast_in)/plugin.S
	$(tracee_build) -shared -DOPERATION=$* $<

fast_names = $(call names_of,programs/fast/*.c) plugin-add.so plugin-sub.so
tracees: $(if $(filter x86_64,$(host_cpu)),$(addprefix $(fast_out)/,$(fast_names)))
