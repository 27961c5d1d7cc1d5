# The programs of tests/cli/heap_leaks.bats.

leaks_in = $(srcdir)/tests/programs/leaks
leaks_out = $(tracee_out)/leaks
leaks_planted = $(addprefix $(leaks_out)/planted,32 -musl -static) $(leaks_out)/planted
leaks_flags = -g -fno-builtin -fno-optimize-sibling-calls -Wno-unused-result

$(leaks_out)/planted32: private tracee_cc = $(CC) -m32
$(leaks_out)/planted-musl: private tracee_cc = $(TRACEE_MUSL)
$(leaks_out)/planted-static: private tracee_pie = -fno-PIE -no-pie -static
$(leaks_planted): $(leaks_in)/planted.c
	$(tracee_build) $(tracee_pie) $(leaks_flags) -O2 $<

$(leaks_out)/server: $(leaks_in)/server.c
	$(tracee_build) $(tracee_pie) $(leaks_flags) -O0 $<

$(leaks_out)/operators: $(leaks_in)/operators.cc
	$(AM_V_CC)mkdir -p $(@D) && \
		$(TRACEE_CXX) $(tracee_common) $(tracee_pie) $(leaks_flags) -std=c++17 -O0 -o $@ $<

.PHONY: leak-tracees
tracees: leak-tracees
leak-tracees: $(filter-out $(unbuildable), \
	$(leaks_planted) $(leaks_out)/server $(if $(TRACEE_CXX),$(leaks_out)/operators))
