# The programs of tests/cli/dump.bats, cores.bats and memory.bats.

cores_in = $(srcdir)/tests/programs/cores
cores_out = $(tracee_out)/cores

graph_variants = graph graph32 graph-static graph-musl

$(cores_out)/graph32 $(cores_out)/incident32: private tracee_cc = $(CC) -m32
$(cores_out)/graph-musl: private tracee_cc = $(TRACEE_MUSL)
$(cores_out)/graph-static: private tracee_pie = -fno-PIE -no-pie -static

$(addprefix $(cores_out)/,$(graph_variants)): $(cores_in)/graph.c $(cores_in)/scene.h
	$(tracee_build) $(tracee_pie) $<

$(cores_out)/incident $(cores_out)/incident32: $(cores_in)/incident.c $(cores_in)/scene.h
	$(tracee_build) $(tracee_pie) $<

$(cores_out)/ballast: $(cores_in)/ballast.c $(cores_in)/scene.h
	$(tracee_build) $(tracee_pie) $<

$(cores_out)/shapes: $(cores_in)/shapes.cc $(cores_in)/scene.h
	$(AM_V_CC)mkdir -p $(@D) && $(TRACEE_CXX) $(tracee_common) $(tracee_pie) -o $@ $<

.PHONY: core-tracees
tracees: core-tracees
core-tracees: $(filter-out $(unbuildable), $(addprefix $(cores_out)/, \
	$(graph_variants) incident incident32 ballast $(if $(TRACEE_CXX),shapes)))
