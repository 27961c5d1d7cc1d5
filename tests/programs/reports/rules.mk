# The programs of tests/cli/{model,leaks,why}.bats.

reports_in = $(srcdir)/tests/programs/reports
reports_out = $(tracee_out)/reports

$(reports_out)/shuffle32: private tracee_cc = $(CC) -m32
$(reports_out)/shuffle $(reports_out)/shuffle32: $(reports_in)/shuffle.c
	$(tracee_build) $(tracee_pie) $<

$(reports_out)/leaky $(reports_out)/faulty: $(reports_out)/%: $(reports_in)/%.c
	$(tracee_build) $(tracee_pie) -O0 $<

$(reports_out)/no-loader: $(reports_in)/faulty.c
	$(tracee_build) $(tracee_pie) -O0 -Wl,--dynamic-linker=/lib/ld-none.so.1 $<

.PHONY: report-tracees
tracees: report-tracees
report-tracees: $(filter-out $(unbuildable), \
	$(addprefix $(reports_out)/,shuffle shuffle32 leaky faulty no-loader))
