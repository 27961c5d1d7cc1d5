# The programs of tests/cli/slow.bats.

spikes = $(addprefix $(tracee_out)/timeline/,spike spike32)

$(tracee_out)/timeline/spike32: private tracee_cc = $(CC) -m32
$(spikes): $(srcdir)/tests/programs/timeline/spike.c
	$(tracee_build) -O1 $(tracee_pie) $<

.PHONY: timeline-tracees
tracees: timeline-tracees
timeline-tracees: $(filter-out $(unbuildable),$(spikes))
