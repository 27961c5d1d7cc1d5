# The programs of tests/cli/hang*.bats.

hangs_in = $(srcdir)/tests/programs/hangs
hangs_out = $(tracee_out)/hangs

hung_threads = $(addprefix $(hangs_out)/,threads threads32 threads-musl threads-static)
hung_processes = $(addprefix $(hangs_out)/,processes processes32)

$(hangs_out)/threads32 $(hangs_out)/processes32: private tracee_cc = $(CC) -m32
$(hangs_out)/threads-musl: private tracee_cc = $(TRACEE_MUSL)
$(hangs_out)/threads-static: private tracee_pie = -fno-PIE -no-pie -static -s

$(hung_threads): $(hangs_in)/threads.c $(hangs_in)/scene.h
	$(tracee_build) $(tracee_pie) $<

# Their frames cannot be left without the frame pointer, which /proc does not show.
$(hung_processes): $(hangs_in)/processes.c $(hangs_in)/scene.h
	$(tracee_build) $(tracee_pie) -fno-omit-frame-pointer $<

$(hangs_out)/silent_server: $(hangs_in)/silent_server.c $(hangs_in)/scene.h
	$(tracee_build) $(tracee_pie) $<

.PHONY: hang-tracees
tracees: hang-tracees
hang-tracees: $(filter-out $(unbuildable),$(hung_threads) $(hung_processes)) \
	$(hangs_out)/silent_server
