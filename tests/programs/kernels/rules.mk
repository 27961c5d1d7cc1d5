# The programs of tests/cli/old_kernels.bats.

kernels_in = $(srcdir)/tests/programs/kernels
kernels_out = $(tracee_out)/kernels

$(kernels_out)/old_kernel.so: $(kernels_in)/old_kernel.c
	$(tracee_build) -fPIC -shared $< -ldl

$(kernels_out)/%: $(kernels_in)/%.c $(torture_headers)
	$(tracee_build) $(tracee_pie) $<

tracees: $(addprefix $(kernels_out)/,confine execs old_kernel.so)
