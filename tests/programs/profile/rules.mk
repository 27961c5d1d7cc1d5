# The programs of tests/cli/profile.bats.

profile_in = $(srcdir)/tests/programs/profile
profile_out = $(tracee_out)/profile

workloads = $(addprefix $(profile_out)/,workload workload32 workload-stripped workload-musl)

$(profile_out)/workload32: private tracee_cc = $(CC) -m32
$(profile_out)/workload-musl: private tracee_cc = $(TRACEE_MUSL)
$(profile_out)/workload-stripped: private tracee_flags = -s

$(workloads): $(profile_in)/workload.c
	$(tracee_build) $(tracee_pie) -fomit-frame-pointer $< -ldl

$(profile_out)/plugin.so: $(profile_in)/plugin.c
	$(tracee_build) -fPIC -shared -fomit-frame-pointer $<

$(profile_out)/templates: private tracee_cc = $(TRACEE_CXX)
$(profile_out)/templates: $(profile_in)/templates.cc
	$(tracee_build) $(tracee_pie) $<

.PHONY: profile-tracees
tracees: profile-tracees
profile-tracees: $(filter-out $(unbuildable),$(workloads)) \
	$(addprefix $(profile_out)/,plugin.so $(if $(TRACEE_CXX),templates))
