# The programs of tests/cli/heap_check.bats.

heap_in = $(srcdir)/tests/programs/heap
heap_out = $(tracee_out)/heap

# Every call is to be made as it is written, errors included, and to keep its frame.
heap_flags = -O1 -fno-inline -fno-builtin -fno-optimize-sibling-calls -w

misusers = $(addprefix $(heap_out)/,misuse misuse32 misuse-musl misuse-static misuse-static-pie \
	misuse-stripped-static)
proper_users = $(addprefix $(heap_out)/,proper proper-musl)

$(heap_out)/misuse32: private tracee_cc = $(CC) -m32
$(heap_out)/%-musl: private tracee_cc = $(TRACEE_MUSL) -idirafter /usr/include \
	-idirafter /usr/include/$$($(CC) -print-multiarch)
$(heap_out)/misuse-static: private tracee_pie = -fno-PIE -no-pie -static
$(heap_out)/misuse-static-pie: private tracee_pie = -fPIE -static-pie
$(heap_out)/misuse-stripped-static: private tracee_pie = -fno-PIE -no-pie -static -s
$(heap_out)/objects: private tracee_cc = $(TRACEE_CXX) -std=c++17

$(misusers): $(heap_in)/misuse.c
	$(tracee_build) $(tracee_pie) $(heap_flags) $<

$(proper_users): $(heap_in)/proper.c
	$(tracee_build) $(tracee_pie) $(heap_flags) $<

$(heap_out)/objects: $(heap_in)/objects.cc
	$(tracee_build) $(tracee_pie) $(heap_flags) $<

.PHONY: heap-tracees
tracees: heap-tracees
heap-tracees: $(filter-out $(unbuildable),$(misusers) $(proper_users)) \
	$(if $(TRACEE_CXX),$(heap_out)/objects)
